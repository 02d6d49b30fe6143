import { Resolver } from 'node:dns/promises';
import ipaddr from 'ipaddr.js';
import type { Settings } from '../../model/settings.ts';
import { defaultDomain } from '../../plan/platform/settings.ts';
import { notChecked, ok, problem, warning, type Verdict } from './finding.ts';

export interface DnsRecord {
  name: string;
  type: 'A';
  value: string;
}

type Naming = Pick<Settings, 'domain' | 'ingressIp' | 'certificates'>;

export interface DnsOptions {
  /** Apps depend on the names already. */
  isInstalled: boolean;
  patienceMs: number;
  resolver?: Resolver;
}

/** Only its name is looked up; nothing is sent to it. */
const publicAddress = '1.1.1.1';

/** `domains` are those of environments. A wildcard covers every depth, so one under the cluster's needs none. */
export function neededRecords({ domain, ingressIp }: Naming, domains: string[] = []): DnsRecord[] {
  return outermost(domain, domains)
    .filter((name) => !`.${name}`.endsWith(`.${defaultDomain(ingressIp)}`))
    .map((name) => ({ name: `*.${name}`, type: 'A', value: ingressIp }));
}

export async function checkDns(settings: Naming, domains: string[], options: DnsOptions): Promise<Verdict[]> {
  const { isInstalled, patienceMs, resolver = new Resolver() } = options;
  const { ingressIp, certificates } = settings;
  const fault = isInstalled ? problem : warning;
  /** Undefined if no server answered in time. */
  const lookUp = async (name: string): Promise<string[] | undefined> => {
    const timer = setTimeout(() => resolver.cancel(), patienceMs);
    return resolver
      .resolve4(name)
      .catch(({ code }: NodeJS.ErrnoException) =>
        /CANCELLED|TIMEOUT|CONNREFUSED/.test(code!) ? undefined : [],
      )
      .finally(() => clearTimeout(timer));
  };
  const dropsPrivateAnswers = async (): Promise<boolean | undefined> => {
    if (ipaddr.parse(ingressIp).range() === 'unicast') return false;
    const [own, control] = await Promise.all(
      [ingressIp, publicAddress].map((ip) => lookUp(defaultDomain(ip))),
    );
    if (!own || !control?.includes(publicAddress)) return undefined;
    return !own.includes(ingressIp);
  };

  const judge = async (domain: string): Promise<Verdict> => {
    const answers = await lookUp(`pcloud-doctor.check.${domain}`);
    if (!answers) return notChecked(`this machine's DNS server gave no answer for *.${domain} in time`);
    if (answers.length > 0 && (certificates?.portForward || answers.every((each) => each === ingressIp)))
      return ok(`*.${domain} leads to ${answers.join(', ')}`);
    const isDropped = await dropsPrivateAnswers();
    if (isDropped) {
      return fault(
        `*.${domain} does not lead to ${ingressIp}, and this network's DNS drops answers with private addresses`,
        `Exempt ${domain} from the router's DNS rebinding protection, or have the router answer for it itself.`,
      );
    }
    const outcome =
      answers.length > 0 ? `leads to ${answers.join(', ')}, not ${ingressIp}` : 'does not resolve';
    const doubt =
      isDropped === undefined ? ' Whether the router drops private answers could not be checked.' : '';
    const remedy = `.${domain}`.endsWith('.nip.io')
      ? 'nip.io needs DNS from the internet. Without it, set a domain that your own DNS answers for.'
      : `Add the record *.${domain} A ${ingressIp}.${doubt}`;
    return fault(`*.${domain} ${outcome}`, remedy);
  };
  return Promise.all(outermost(settings.domain, domains).map(judge));
}

function outermost(domain: string, others: string[]): string[] {
  return [...new Set([domain, ...others.filter((other) => !other.endsWith(`.${domain}`))])];
}
