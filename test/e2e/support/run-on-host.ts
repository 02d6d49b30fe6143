// Runs one script on a host through pcloud's SSH layer, with the terminal's answers given ahead. Prints JSON.
import { text } from 'node:stream/consumers';
import { machinesFor } from '../../../src/workflows/machines-for.ts';

const { host, bastion, script = 'hostname', root, input, answers } = JSON.parse(await text(process.stdin));
const [notes, questions] = [[], []];
const job: any = {
  note: (note) => notes.push(note),
  ask: answers && (async (question) => answers[questions.push(question) - 1]),
  defer() {},
};
const machines = machinesFor(job);
const outcome = await machines
  .open(host, { bastion, signal: new AbortController().signal })
  .then((machine) => machine.run(script, { root, input }))
  .catch(({ code, message, hint }) => ({ code, message, hint }));
machines.close();
console.log(JSON.stringify({ ...outcome, notes, questions }));
