import { PcloudError } from '../model/errors.ts';

/** What goes before a command, and before its input, for it to run as root. */
export interface Elevation {
  prefix?: string[];
  password?: string;
}

type Exec = (words: string[], input: string) => Promise<{ status: number; stderr: string }>;

const variable = 'PCLOUD_SUDO_PASSWORD';
const [isRoot, hasNoSudo] = [10, 11];
const probe = `[ "$(id -u)" = 0 ] && exit ${isRoot}; command -v sudo >/dev/null || exit ${hasNoSudo}; sudo -k -n true`;
// -k ignores a cached login, so that sudo always reads the line that we send.
const withPassword = ['sudo', '-k', '-S', '-p', ''];
/** With the one that worked elsewhere, this stays under the three failures at which pam_faillock locks. */
const mostFailures = 2;

export async function becomeRoot(host: string, exec: Exec, passwords: SudoPasswords): Promise<Elevation> {
  const { status } = await exec(['sh', '-c', probe], '');
  if (status === isRoot) return {};
  if (status === 0) return { prefix: ['sudo', '-n'] };
  if (status === hasNoSudo) {
    throw new PcloudError(
      'forbidden',
      `${host} has no sudo, and the login is not root`,
      'Install sudo and allow the user to use it, or log in as root.',
    );
  }
  let refused: string | undefined;
  for (let failures = 1; ; failures++) {
    const password = await passwords.next(host, refused);
    const { status, stderr } = await exec([...withPassword, 'true'], `${password}\n`);
    if (status === 0) return { prefix: withPassword, password };
    if (failures === mostFailures || !passwords.canAsk || /sudoers|not allowed/.test(stderr)) {
      // Not 'forbidden', which a fleet would try again until the account is locked.
      throw new PcloudError(
        'refused',
        `sudo on ${host} refused: ${stderr.trim().split('\n').at(-1)}`,
        'Check the password, and that the user may run any command with sudo.',
      );
    }
    refused = password;
  }
}

/** Asks once for all hosts, and again only for a host that refuses the answer. */
export class SudoPasswords {
  #latest = Promise.resolve(process.env[variable]);

  constructor(private readonly ask?: (question: string) => Promise<string>) {}

  get canAsk(): boolean {
    return this.ask !== undefined;
  }

  next(host: string, refused?: string): Promise<string> {
    const answer = this.#latest.then((latest) => {
      if (latest !== undefined && latest !== refused) return latest;
      if (this.ask) return this.ask(`sudo password on ${host}:`);
      throw new PcloudError(
        'forbidden',
        `sudo on ${host} needs a password, and there is no terminal to ask on`,
        `Put it in the variable ${variable}, or allow the user sudo without one.`,
      );
    });
    this.#latest = answer.catch(() => undefined);
    return answer;
  }
}
