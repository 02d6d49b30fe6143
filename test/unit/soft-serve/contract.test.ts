import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { Repo } from '../../../src/git/repo.ts';
import { SoftServe } from '../../../src/soft-serve/soft-serve.ts';
import { generateSshKey, parsePublicKey } from '../../../src/ssh/keys.ts';
import { hasRealServer, run, startServer } from './server.ts';

describe(hasRealServer ? 'the real soft-serve' : 'the soft-serve stand-in', () => {
  const duplicate = '1 Error: duplicate key value violates table constraint';
  const noRows = '1 Error: sql: no rows in result set';
  const noRepo = '1 Error: repository not found';
  const noUser = '1 Error: user not found';
  const denied = '1 Error: you are not authorized to do this';
  const [annKey, strangerKey] = [generateSshKey('ann'), generateSshKey('stranger')];
  let server, admin, ann, stranger;

  async function expectAnswers(calls) {
    for (const [caller, line, answer] of calls) {
      expect.soft(await run(caller, line, '0000'), String(line)).toEqual(answer);
    }
  }

  beforeAll(async () => {
    server = await startServer({});
    [admin, ann, stranger] = [server.admin, annKey, strangerKey].map((key) => server.connect(key));
    await new SoftServe(admin).whoami();
  }, 60_000);
  afterAll(() => server.stop());

  test('manages users', () =>
    expectAnswers([
      [
        admin,
        'info',
        `Username: admin\nAdmin: true\nPublic keys:\n  ${parsePublicKey(server.admin.publicKey)}`,
      ],
      [stranger, 'info', noUser],
      [admin, ['user', 'create', 'Ann', '--key', annKey.publicKey], ''],
      [admin, 'user create ann', duplicate],
      [admin, ['user', 'create', 'bob', '--key', annKey.publicKey], duplicate],
      [admin, 'user info bob', noUser],
      [admin, 'user create a_b', '1 Error: username can only contain letters, numbers, and hyphens'],
      [admin, ['user', 'add-pubkey', 'admin', annKey.publicKey], duplicate],
      [admin, ['user', 'add-pubkey', 'bob', strangerKey.publicKey], noRows],
      [admin, ['user', 'remove-pubkey', 'bob', annKey.publicKey], ''],
      [admin, 'user delete bob', noRows],
      [admin, 'user set-username bob rob', ''],
      [admin, 'user create boss --admin', ''],
      [admin, 'user info boss', 'Username: boss\nAdmin: true\nPublic keys:'],
      [ann, 'user list', '1 Error: unauthorized'],
      [ann, 'set-username anna', ''],
      [admin, 'user list', 'admin\nanna\nboss'],
      [admin, 'user set-username anna ann', ''],
    ]));

  test('manages repos and grants', () =>
    expectAnswers([
      [
        admin,
        ['repo', 'create', 'a/b', '--private', '--description', "it's $x"],
        'ssh://localhost:23231/a/b.git',
      ],
      [admin, 'repo create /a/b.git', '1 Error: repository already exists'],
      [admin, 'repo description a/b', "it's $x"],
      [admin, 'repo private a/b', 'true'],
      [admin, 'repo info a/b', '1 Error: reference does not exist'],
      [admin, 'repo branch list a/b', ''],
      [admin, 'repo bogus', expect.stringContaining('Usage:')],
      [admin, 'repo info none', noRepo],
      [admin, 'repo delete none', noRepo],
      [admin, 'repo private none', noRows],
      [admin, 'repo description none', noRows],
      [admin, 'repo collab list none', ''],
      [admin, 'repo collab add none ann', noRepo],
      [admin, 'repo collab remove none ann', noRepo],
      [admin, 'repo collab remove a/b ann', noRows],
      [admin, 'repo collab remove a/b bob', noRows],
      [admin, 'repo collab add a/b bob', expect.stringContaining('NOT NULL constraint failed')],
      [admin, 'repo collab add a/b ann all', '1 Error: invalid access level'],
      [admin, 'git-upload-pack none', '1 Error: invalid repo'],
      [ann, 'repo private a/b', noRepo],
      [ann, 'git-upload-pack a/b', denied],
      [admin, 'repo collab add a/b ann read-only', ''],
      [admin, 'repo collab add a/b ann read-write', '1 Error: collaborator already exists'],
      [admin, 'repo collab list a/b', 'ann'],
      [ann, 'git-upload-pack a/b', expect.stringMatching(/0000$/)],
      [ann, 'git-receive-pack a/b', denied],
      [ann, 'repo delete a/b', '1 Error: unauthorized'],
    ]));

  test('names the owner and the default branch after the first push', async () => {
    const repo = new Repo({ connection: admin, name: 'a/b', branch: 'main', cacheFolder: server.folder });
    const edits = new Map([['a', Buffer.from('a')]]);
    await repo.commit({ base: undefined, edits, message: 'a', author: { name: 'a', email: 'a@lab.test' } });
    expect(await run(admin, 'repo info a/b')).toBe(
      "Project Name:\nRepository: a/b\nDescription: it's $x\nPrivate: true\nHidden: false\nMirror: false\n" +
        'Owner: admin\nDefault Branch: main\nBranches:\n  - main',
    );
  });

  test('has unsafe defaults', () =>
    expectAnswers([
      [ann, 'git-receive-pack free', '1 Error: something went wrong'],
      [admin, 'repo private free', 'false'],
      [admin, 'settings allow-keyless', 'true'],
      [stranger, 'git-upload-pack free', expect.stringMatching(/0000$/)],
      [admin, 'user delete ann', expect.stringContaining('database is locked')],
    ]));

  test('keeps its data over a restart, and makes a key added later only half an admin', async () => {
    await server.kill();
    await server.start({
      SOFT_SERVE_ANON_ACCESS: 'no-access',
      SOFT_SERVE_INITIAL_ADMIN_KEYS: strangerKey.publicKey,
    });
    await new SoftServe(admin).whoami();
    await expectAnswers([
      [stranger, 'git-upload-pack free', denied],
      [ann, 'git-upload-pack free', expect.stringMatching(/0000$/)],
      [stranger, 'info', noUser],
      [stranger, 'user list', 'admin\nann\nboss'],
    ]);
  });
});
