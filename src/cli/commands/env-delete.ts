import type { Command } from 'commander';
import { withChange, withConfirmName, withExamples, withYes, type ChangeOptions } from '../options.ts';
import { printOutcome } from '../output.ts';
import { runJob } from '../run-job.ts';

type Flags = ChangeOptions & { deleteData?: boolean };

export function envDeleteCommand(env: Command): void {
  const command = env
    .command('delete <env>')
    .description('stop the apps and end all access; the repo and the volumes stay')
    .option('--delete-data', 'also delete the namespace, its volumes and the repo, for good');
  withExamples(command, 'pcloud env delete home', 'pcloud env delete home --delete-data --confirm home');
  withChange(withConfirmName(withYes(command))).action(async (name: string, flags: Flags) => {
    const { deleteEnvironment } = await import('../../workflows/environments/delete.ts');
    const deletion = flags.deleteData ? 'delete-data' : 'keep-data';
    printOutcome(await runJob(flags, (job) => deleteEnvironment(job, name, deletion)), () =>
      describe(name, flags),
    );
  });
}

function describe(name: string, { wait, deleteData }: Flags): string {
  if (!wait)
    return `The environment ${name} is Draining. Run the command again, without --no-wait, to finish.`;
  if (deleteData) return `The environment ${name} and its data are deleted.`;
  return [
    `The environment ${name} is deleted. Its repo and its volumes are kept.`,
    '',
    `  Bring it back     pcloud env create ${name}`,
    `  Delete the data   pcloud env delete ${name} --delete-data`,
  ].join('\n');
}
