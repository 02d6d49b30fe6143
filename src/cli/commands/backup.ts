import type { Command } from 'commander';
import type { BackupSummary } from '../../workflows/backup/backup.ts';
import { withExamples, withOutput, withTarget, type ListOptions } from '../options.ts';
import { printDocument, printList, printResult } from '../output.ts';
import { runJob } from '../run-job.ts';

const volumesTimeout = '12h';

export function backupCommand(parent: Command): void {
  const backup = parent
    .command('backup')
    .description('back up the repos, keys and volumes, and check a backup');
  withExamples(backup, 'pcloud backup --out home.age', 'pcloud backup verify home.age --key recovery.agekey');

  const write = backup
    .command('write', { isDefault: true })
    .summary('write a backup file; `pcloud backup --out FILE` is short for it')
    .description(
      "Writes one age-encrypted file with every repo and its history, the git server's users, the keys, the " +
        "private CA and the list of volumes, and reads it back. The volumes' contents go to the backup target " +
        'instead: see backups.target in `pcloud config set --help`.',
    )
    .requiredOption('--out <file>', 'the file to write; an earlier backup of this cluster is replaced');
  withExamples(write, 'pcloud backup --out home.age');
  withOutput(withTarget(write)).action(async (flags: ListOptions & { out: string }) => {
    const { backUp } = await import('../../workflows/backup/backup.ts');
    const summary = await runJob(flags, (job) => backUp(job, flags.out));
    if (flags.output !== 'table') return printDocument(flags.output, summary);
    printResult(`Wrote ${describe(summary)}\nKeep it off the cluster. It opens with the recovery key.`);
    if (!summary.hasTarget)
      printResult('The data on the volumes has no backup: pcloud config set backups.target=URL');
  });

  const volumes = backup.command('volumes').description('back up every volume to the backup target now');
  withExamples(volumes, 'pcloud backup volumes');
  withOutput(withTarget(volumes, volumesTimeout)).action(async (flags: ListOptions) => {
    const { backUpVolumes } = await import('../../workflows/volumes/backups.ts');
    const rows = await runJob({ timeout: volumesTimeout, ...flags }, backUpVolumes);
    await printList(flags.output, rows, ['environment', 'claim', 'time'], 'There are no volumes.');
  });

  const verify = backup
    .command('verify <file>')
    .summary('check that a backup is whole and that a key opens it')
    .description('check that a backup is whole and that a key opens it; needs no cluster')
    .option(
      '--key <file>',
      'file with the recovery key; - is standard input (default: the keys on this machine)',
    );
  withExamples(verify, 'pcloud backup verify home.age --key recovery.agekey');
  withOutput(verify).action(async (file: string, flags: ListOptions & { key?: string }) => {
    const { verifyBackup } = await import('../../workflows/backup/verify.ts');
    const summary = await runJob(flags, (job) => verifyBackup(job, file, flags.key));
    if (flags.output !== 'table') return printDocument(flags.output, summary);
    printResult(`Verified ${describe(summary)}`);
  });
}

function describe({ file, bytes, made, cluster, repos, users, claims }: BackupSummary): string {
  const count = (number: number, noun: string): string => `${number} ${noun}${number === 1 ? '' : 's'}`;
  return (
    `${file} (${(bytes / 1e6).toFixed(1)} MB): the cluster ${cluster} at ${made.replace(/\.\d+/, '')}, with ` +
    `${count(repos, 'repo')}, ${count(users, 'git user')} and the names of ${count(claims, 'volume')}.`
  );
}
