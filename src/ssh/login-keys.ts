import { existsSync } from 'node:fs';
import ssh2, { type IdentityCallback, type SignCallback, type SigningRequestOptions } from 'ssh2';
import type { BaseAgent, ParsedKey } from 'ssh2';
import { openAgent } from './agent.ts';
import type { HostConfig } from './host-config.ts';
import { peekAtKeyFile, type Identity } from './identity.ts';
import { publicHalf } from './keys.ts';

type Signer = ReturnType<Identity['login']>;

/** ssh2 cannot sign for a certificate or a hardware key. */
const usableType = /^(ssh-ed25519|ssh-rsa|ecdsa-sha2-nistp\d+)$/;

/**
 * The keys that ssh would offer, in its order but with the locked ones last. They are served as an agent would,
 * so that a passphrase is asked for only once the server has said that it takes that key.
 */
export async function loginKeys(
  config: HostConfig,
  openKey: (path: string) => Promise<Identity>,
): Promise<BaseAgent> {
  const { agent, keys: held = [] } = (await openAgent(config.agentSocket)) ?? {};
  const peeked = config.identityFiles
    .filter((path) => existsSync(path))
    .map(async (path) => ({ path, ...(await peekAtKeyFile(path)) }));
  const files = (await Promise.all(peeked)).toSorted((a, b) => Number(!!a.locked) - Number(!!b.locked));

  const signers = new Map<string, () => Promise<Signer>>();
  const offer = (publicKey: string | undefined, signer: () => Promise<Signer>): void => {
    if (publicKey && usableType.test(publicKey.split(' ')[0]!) && !signers.has(publicKey)) {
      signers.set(publicKey, signer);
    }
  };
  const fromAgent = (): Promise<Signer> => Promise.resolve({ type: 'agent', agent: agent! });
  const inAgent = held.map(publicHalf);
  for (const { publicKey = '' } of files) if (inAgent.includes(publicKey)) offer(publicKey, fromAgent);
  if (!config.identitiesOnly) for (const publicKey of inAgent) offer(publicKey, fromAgent);
  for (const { path, publicKey, locked } of files) {
    // An old PEM key with no .pub beside it shows its public half only when it is unlocked.
    const shown = publicKey ?? (locked && signers.size === 0 ? (await openKey(path)).publicKey : undefined);
    offer(shown, async () => (await openKey(path)).login());
  }
  return new KeysAsAgent(signers);
}

class KeysAsAgent extends ssh2.BaseAgent<ParsedKey> {
  constructor(private readonly signers: Map<string, () => Promise<Signer>>) {
    super();
  }

  getIdentities(done: IdentityCallback<ParsedKey>): void {
    done(
      null,
      [...this.signers.keys()].map((publicKey) => ssh2.utils.parseKey(publicKey) as ParsedKey),
    );
  }

  sign(
    key: ParsedKey,
    data: Buffer,
    options: SigningRequestOptions | SignCallback,
    done?: SignCallback,
  ): void {
    const how = options as SigningRequestOptions;
    this.signers.get(publicHalf(key))!()
      .then((signer) =>
        signer.type === 'agent'
          ? signer.agent.sign(key, data, how, done)
          : done!(null, signer.key.sign(data, how.hash)),
      )
      .catch((error: Error) => done!(error));
  }
}
