import { kinds } from '../../kube/kinds.ts';
import type { Kube } from '../../kube/kube.ts';
import { hasCode, PcloudError } from '../../model/errors.ts';
import { platformRoot } from '../../model/flux-objects.ts';
import { settingsSchema, type BootstrapInput } from '../../model/settings.ts';
import { teardownOf } from '../../model/teardown.ts';
import { readCard } from '../access/colleague.ts';
import { destroyedError, readMarker } from '../cluster-marker.ts';
import { reachCluster } from '../connect.ts';
import type { Job } from '../job.ts';
import { neededRecords, type DnsRecord } from './dns.ts';
import { problemOf, runChecks, type Finding } from './finding.ts';
import { preflight } from './preflight.ts';
import type { HostShell } from './storage-hosts.ts';
import { addressOfNode } from './survey.ts';
import { checkTools } from './tools.ts';

export interface Diagnosis {
  installed: boolean;
  findings: Finding[];
  dnsRecords: DnsRecord[];
}

const patienceMs = 1_500;

/** Changes nothing. `input` counts only before the install; after it, the settings in git do. */
export async function doctor(job: Job, input: BootstrapInput, sshUser?: string): Promise<Diagnosis> {
  try {
    const kube = await reachCluster(job);
    job.note(`Cluster: context "${kube.context}" at ${kube.server}`);
    return await diagnose(job, kube, input, sshUser);
  } catch (error) {
    const findings = [...(await runChecks({ tools: checkTools })), { check: 'cluster', ...problemOf(error) }];
    return { installed: false, findings, dnsRecords: [] };
  }
}

async function diagnose(job: Job, kube: Kube, input: BootstrapInput, sshUser?: string): Promise<Diagnosis> {
  const [earlier, root] = await Promise.all([
    unlessForbidden(readMarker(kube)),
    unlessForbidden(kube.get({ ...kinds.Kustomization, ...platformRoot })),
  ]);
  const teardown = earlier && teardownOf(earlier);
  if (teardown) throw destroyedError(teardown);
  const options = { earlier, patienceMs, shell: sshUser ? shellAs(sshUser, job, kube) : undefined };
  if (earlier && root) return (await import('./installed.ts')).diagnoseInstalled(job, kube, earlier, options);
  if (!earlier && (await readCard(kube)))
    return (await import('./installed.ts')).diagnoseColleague(job, patienceMs);
  const given = Object.fromEntries(Object.entries(input).filter(([key]) => key in settingsSchema.properties));
  const { settings, findings, probes } = await preflight(kube, given, options);
  const dnsRecords = settings ? neededRecords(settings) : [];
  return { installed: false, findings: [...findings, ...(await probes)], dnsRecords };
}

function shellAs(user: string, job: Job, { route: { bastion } }: Kube): HostShell {
  return async (node, script) => {
    const { machinesFor } = await import('../machines-for.ts');
    const host = addressOfNode(node) ?? node.metadata.name;
    const machine = await machinesFor(job).open({ host, user }, { bastion, signal: job.signal });
    const { status, stdout, stderr } = await machine.run(script, { signal: job.signal });
    if (status === 0) return stdout;
    const cause = `the checks did not run on ${host}: ${stderr.trim()}`;
    throw new PcloudError('program-failed', cause, `Check that ${user} gets a shell there.`);
  };
}

/** The check of rights reports that. */
function unlessForbidden<T>(reading: Promise<T>): Promise<T | undefined> {
  return reading.catch((error: unknown) => {
    if (hasCode(error, 'forbidden')) return undefined;
    throw error;
  });
}
