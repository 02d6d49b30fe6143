import type { Command } from 'commander';
import type { Applied } from '../../workflows/apply/apply.ts';
import { describeApp } from '../app-output.ts';
import type { FileFlags } from '../environment-file.ts';
import { withChange, withExamples, withYes, type ChangeOptions } from '../options.ts';
import { printNote, printOutcome } from '../output.ts';
import { runJob } from '../run-job.ts';

export function applyCommand(program: Command): void {
  const command = program
    .command('apply')
    .description('bring an environment and its apps to what a file says')
    .requiredOption('-f, --file <file>', 'an environment file, or - for stdin; `env export` writes one')
    .option('--prune', 'remove the apps and settings that the file leaves out; their data stays');
  withExamples(command, 'pcloud apply -f home.yaml', 'pcloud apply -f home.yaml --prune --yes');
  withChange(withYes(command)).action(async (flags: ChangeOptions & FileFlags) => {
    const { describeLeftOut, readWish } = await import('../environment-file.ts');
    const { applyFile } = await import('../../workflows/apply/apply.ts');
    const outcome = await runJob(flags, async (job) => applyFile(job, await readWish(job, flags)));
    printOutcome(outcome, (result) => describe(result, flags.wait));
    describeLeftOut(outcome.result).forEach((line) => printNote(line));
    if (outcome.result.failure) throw outcome.result.failure.error;
  });
}

function describe({ name, apps, removed, failure }: Applied, waited: boolean): string {
  const works = apps.filter((app) => !failure?.apps.includes(app.name));
  const states = [
    `The environment ${name} is ${waited && !failure ? 'as the file says' : 'in git'}.`,
    ...apps.map((app) => `  ${works.includes(app) ? describeApp(app, waited) : `${app.name} is NOT ready`}`),
    ...removed.map((app) => `  ${app} is out of git; its volumes and secrets stay`),
  ];
  return [states.join('\n'), ...notesOf(works.filter(({ isNew }) => isNew))].join('\n\n');
}

/** A paragraph that several apps have, such as the one on trusting the CA, comes once, at the end. */
function notesOf(apps: Applied['apps']): string[] {
  const paragraphs = apps.map(({ notes = '' }) => notes.trim().split('\n\n').filter(Boolean));
  const all = paragraphs.flat();
  const shared = new Set(all.filter((text, index) => all.indexOf(text) !== index));
  const own = apps.flatMap(({ name }, index) => {
    const text = paragraphs[index]!.filter((each) => !shared.has(each)).join('\n\n');
    return text ? `${name}:\n${text.replace(/^(?=.)/gm, '  ')}` : [];
  });
  return [...own, ...shared];
}
