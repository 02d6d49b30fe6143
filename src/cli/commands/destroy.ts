import type { Command } from 'commander';
import type { Destroyed } from '../../workflows/destroy/destroy.ts';
import { withConfirmName, withExamples, withTarget, type ChangeOptions } from '../options.ts';
import { printOutcome } from '../output.ts';
import { runJob } from '../run-job.ts';

type Flags = Partial<ChangeOptions> & { deleteData?: boolean; backup?: string | false };

const timeout = '30m';

export function destroyCommand(program: Command): void {
  const command = program
    .command('destroy')
    .summary('remove the platform and its apps from the cluster')
    .description(
      "Lists what it will remove, asks for the cluster's name, and backs the repos up. It keeps every volume, " +
        'the git data and the storage system, and `pcloud bootstrap` brings everything back from them. It ' +
        'touches nothing that pcloud did not install.',
    )
    .option('--delete-data', 'also delete the volumes, the repos and the storage system, for good')
    .option('--backup <file>', 'where to write the last backup of the repos (default: beside the keys)')
    .option('--no-backup', 'take none, as when git is down for good')
    .option('--dry-run', 'list what would go, and remove nothing');
  withExamples(command, 'pcloud destroy', 'pcloud destroy --delete-data --backup last.age --confirm pcloud');
  withTarget(withConfirmName(command), timeout).action(async (flags: Flags) => {
    const { destroy } = await import('../../workflows/destroy/destroy.ts');
    const { deleteData = false, backup } = flags;
    printOutcome(
      await runJob({ timeout, ...flags }, (job) => destroy(job, { deleteData, backup })),
      (result) => (result ? describe(result, flags) : "The cluster holds nothing of pcloud's."),
    );
  });
}

function describe({ name, backup, keyFolder, spared }: Destroyed, { deleteData, cluster }: Flags): string {
  const target = cluster === undefined ? '' : ` --cluster ${cluster}`;
  const lines = [
    ['Last backup', backup],
    ['Keys, still here', keyFolder],
    ...spared.map((line) => ['Left alone', line]),
    ['Bring it back', deleteData ? undefined : `pcloud bootstrap${target}`],
    ['Delete the data', deleteData ? undefined : `pcloud destroy --delete-data${target}`],
    ['Leave the fleet', deleteData && cluster ? `pcloud cluster remove ${cluster}` : undefined],
  ];
  return [
    deleteData
      ? `The cluster ${name} and its data are destroyed.`
      : `The cluster ${name} is destroyed. Its volumes and repos are kept.`,
    '',
    ...lines.filter(([, text]) => text).map(([label, text]) => `  ${label!.padEnd(18)}${text}`),
  ].join('\n');
}
