// The commands and web calls that have no stock peer, each timed once on the cluster as it stands.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { handCheckout } from '../e2e/support/hand-checkout.ts';
import type { Trial } from './trial.ts';

// The words before the first flag, or the first name in capitals, name the job.
const lines = `
  doctor
  env list
  env show ENV
  env export ENV
  app catalog
  app list --env ENV
  app show APP --env ENV
  app logs APP --env ENV
  wait APP --env ENV
  app upgrade --all --env ENV
  diff -f exported.yaml
  apply -f exported.yaml
  history --env ENV
  config get
  ca
  clone CHECKOUT
  env set ENV --owner kim
  share add SHARE --env ENV --nfs nas.test:/films
  share list --env ENV
  share remove SHARE --env ENV
  env registry add HOST --env ENV --username ci --password-file token
  env registry list --env ENV
  env registry remove HOST --env ENV
  env access add NAME --env ENV --ssh-key ada.pub
  env access list --env ENV
  env access remove NAME --env ENV
  app install vaultwarden --env ENV
  volume list
  rollback --env ENV --yes
  app remove APP --env ENV --yes
  env suspend ENV
  env resume ENV
  node list
  cluster list
  keys list
  keys export
  backup --out backup.age
  backup verify BACKUP
  sync --env ENV
  sync`;

export async function timeEveryCommand(trial: Trial, environment: string, app: string, size: string) {
  const { lab } = trial;
  for (const [job, seconds] of Object.entries<number>(
    JSON.parse(await trial.inside('web-calls.ts', environment, app)),
  )) {
    trial.record({ job: `page: ${job} (${size})`, seconds });
  }
  await lab.output(['ssh-keygen', '-qt', 'ed25519', '-N', '', '-f', 'ada']);
  writeFileSync(join(lab.paths.work, 'token'), 'a token');
  const names = {
    ENV: environment,
    APP: app,
    CHECKOUT: 'checkout',
    SHARE: 'films',
    HOST: 'registry.test',
    NAME: 'ada',
    BACKUP: 'backup.age',
  };
  for (const line of lines.trim().split(/\n\s*/)) {
    const words = line.split(' ').map((word) => names[word] ?? word);
    const job = line === 'sync --env ENV' ? 'sync --env' : /^[a-z ]+?(?= [-A-Z]|$)/.exec(line)![0];
    const { stdout } = await trial.time(`${job} (${size})`, ['pcloud', ...words]);
    if (job === 'env export') writeFileSync(join(lab.paths.work, 'exported.yaml'), stdout);
  }
}

/** From the end of a push by hand to the end of the command that names its fault. */
export async function timeBrokenCommit(trial: Trial, environment: string, app: string, size: string) {
  const checkout = await handCheckout(trial.lab, environment);
  await checkout.push('Break the build', {
    [`apps/${app}/manifests/kustomization.yaml`]: 'resources: [missing.yaml]\n',
  });
  const sync = ['pcloud', 'sync', '--env', environment];
  const { stdout, stderr } = await trial.time(`name a commit that does not build (${size})`, sync, {
    status: 1,
  });
  if (!`${stdout}${stderr}`.includes('missing.yaml'))
    throw new Error(`sync does not name the fault:\n${stdout}${stderr}`);
  await checkout.git('revert', '--no-edit', 'HEAD');
  await checkout.git('push', '--quiet');
  await trial.lab.output(sync);
}
