import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type { Kube } from '../../kube/kube.ts';
import { messageOf, PcloudError } from '../../model/errors.ts';
import { pathSettings, type BootstrapInput, type Settings } from '../../model/settings.ts';
import { teardownOf } from '../../model/teardown.ts';
import { destroyedError, readMarker } from '../cluster-marker.ts';
import { reachCluster } from '../connect.ts';
import { checkAnswering } from '../doctor/answering.ts';
import { neededRecords, type DnsRecord } from '../doctor/dns.ts';
import { isProblem, type Verdict } from '../doctor/finding.ts';
import { fitSettings } from '../doctor/fit-settings.ts';
import { checkPool } from '../doctor/pool.ts';
import { surveyCluster, type Survey } from '../doctor/survey.ts';
import type { Job } from '../job.ts';
import { findExisting } from './existing-parts.ts';
import { askForCertificates, askForDomain, askForPool } from './questions.ts';
import { settingsFile } from './settings-file.ts';
import { existingPools, suggestPool } from './suggest-pool.ts';

export interface Initialised {
  text: string;
  dnsRecords: DnsRecord[];
}

const patienceMs = 500;

/** Writes `file` for the job's cluster, from `given`, from what the cluster shows, and last from the user. */
export async function init(job: Job, file: string, given: BootstrapInput): Promise<Initialised> {
  const replaces = !job.dryRun && existsSync(file);
  if (replaces) await job.confirm({ question: `${file} exists. Replace it?` });
  const kube = await reachCluster(job);
  const [marker, survey] = await Promise.all([readMarker(kube), surveyCluster(kube)]);
  const teardown = marker && teardownOf(marker);
  if (teardown) throw destroyedError(teardown);
  if (marker) {
    throw new PcloudError(
      'already-exists',
      `the cluster of the context "${kube.context}" already runs pcloud`,
      '`pcloud config get` shows its settings. Choose another cluster with --context.',
    );
  }
  const count = survey.nodes.length;
  job.note(
    `Cluster: context "${kube.context}", Kubernetes ${survey.version}, ${count} node${count === 1 ? '' : 's'}`,
  );

  const input = await gather(job, kube, survey, given);
  const settings = await checked(kube, survey, input);
  // In the file, a relative path would start at the file's folder.
  for (const key of pathSettings)
    if (input[key] && !input[key].startsWith('~/')) input[key] = resolve(input[key]);
  const text = settingsFile({ ...input, context: kube.context }, settings);
  if (!job.dryRun) {
    // A file that has appeared meanwhile was not asked about.
    await (replaces ? writeFileAtomic(file, text) : writeFile(file, text, { flag: 'wx' })).catch(
      (error: unknown) => {
        throw new PcloudError(
          'invalid-input',
          `cannot write ${file}: ${messageOf(error)}`,
          'Check the path.',
        );
      },
    );
  }
  return { text, dnsRecords: neededRecords(settings) };
}

async function gather(job: Job, kube: Kube, survey: Survey, given: BootstrapInput): Promise<BootstrapInput> {
  const existing = await findExisting(job, kube, survey, given.existing);
  let input: BootstrapInput = { ...given, ...(Object.keys(existing).length > 0 && { existing }) };
  const asker = job.ask && { ask: job.ask, note: job.note };
  const pools = existing.loadBalancer ? await existingPools(kube) : [];
  if (pools.length > 0) input.addressPool ??= pools;
  if (!input.addressPool) {
    const suggestion = await suggestPool(kube, survey, patienceMs);
    if (!asker) {
      throw new PcloudError(
        'invalid-input',
        'no address pool was given, and there is no terminal to ask on',
        `Name free addresses outside the range of your DHCP server: --address-pool ${suggestion ?? 'FIRST-LAST'}`,
      );
    }
    // The other settings are not to blame the pool for their faults.
    const { softServeIp, ingressIp, existing: parts } = input;
    input.addressPool = await askForPool(asker, suggestion, (addressPool) =>
      checked(kube, survey, { addressPool, softServeIp, ingressIp, existing: parts }),
    );
  }
  if (!asker) return input;
  const complete = (draft: BootstrapInput): Settings => completed(survey, draft);
  if (!input.domain) input = await askForDomain(asker, input, complete);
  return askForCertificates(asker, input, complete);
}

function completed(survey: Survey, input: BootstrapInput): Settings {
  const { settings, verdicts } = fitSettings(input, survey);
  if (!settings) throw objection(verdicts);
  return settings;
}

/** Refuses what is wrong with the settings. What is wrong with the cluster is left for doctor. */
async function checked(kube: Kube, survey: Survey, input: BootstrapInput): Promise<Settings> {
  const { settings, verdicts } = fitSettings(input, survey);
  if (settings) verdicts.push(...checkPool(settings, survey));
  if (!settings || verdicts.some(isProblem)) throw objection(verdicts);
  const probed = await checkAnswering(kube, settings, survey, { isReturning: false, patienceMs });
  if (probed.some(isProblem)) throw objection(probed);
  return settings;
}

function objection(verdicts: Verdict[]): PcloudError {
  const problems = verdicts.filter(isProblem);
  const remedies = new Set(problems.map(({ remedy }) => remedy));
  return new PcloudError(
    'invalid-input',
    problems.map(({ found }) => found).join('\n'),
    [...remedies].join('\n'),
  );
}
