import { startLab, type Lab, type LabOptions } from '../lab/harness.ts';
import { domain } from '../lab/layout.ts';
import { hostsScenario } from './hosts.ts';

/** One way to do each job. The commands that it returns are what gets timed. */
export interface Side {
  name: 'pcloud' | 'stock';
  prepare(lab: Lab): Promise<void>;
  bootstrap: string[];
  createEnvironment(name: string, wait: boolean): string[];
  installApp(name: string, environment: string, wait: boolean): string[];
  caCertificate(lab: Lab): Promise<string>;
}

export interface Sample {
  job: string;
  side: Side['name'];
  seconds: number;
}

const repeats = 3;

export const scenarios: Record<string, (side: Side) => Promise<Sample[]>> = {
  hosts: hostsScenario,
  fresh: (side) =>
    inLab(side, { pullSeconds: 0 }, async (trial) => {
      await trial.bootstrap('bootstrap, pods start at once');
      await trial.environments('env create');
      await trial.apps('app install');
    }),
  pulls: (side) =>
    inLab(side, { pullSeconds: 10 }, (trial) => trial.bootstrap('bootstrap, 10 s for each image')),
  large: (side) =>
    inLab(side, { pullSeconds: 0 }, async (trial) => {
      await trial.bootstrap();
      await trial.fill(100, (name, wait) => side.createEnvironment(name, wait));
      await trial.environments('env create, 100 present');
      await trial.fill(30, (name, wait) => side.installApp(name, 'home1', wait));
      await trial.apps('app install, 30 present');
    }),
};

async function inLab(side: Side, options: LabOptions, work: (trial: Trial) => Promise<void>) {
  const lab = await startLab(options);
  try {
    await side.prepare(lab);
    const trial = new Trial(side, lab);
    await work(trial);
    return trial.samples;
  } finally {
    await lab.stop();
  }
}

/** Times commands, and checks after each, outside the timing, that it left the end state of the job. */
class Trial {
  readonly samples: Sample[] = [];

  constructor(
    private readonly side: Side,
    private readonly lab: Lab,
  ) {}

  async bootstrap(job?: string) {
    await this.time(job, this.side.bootstrap);
    await this.expectNow('condition=Ready', 'helmreleases', '--all', '-n', 'flux-system');
    await this.expectNow('condition=Available', 'deployments', '--all', '-A');
    await this.expectNow('condition=Ready', 'clusterissuer/pcloud');
  }

  async environments(job: string) {
    for (let index = 1; index <= repeats; index++) {
      await this.time(job, this.side.createEnvironment(`home${index}`, true));
      // Ready is Unknown for a moment whenever Flux looks again.
      await this.expectNow(
        'jsonpath={.status.lastAppliedRevision}',
        'kustomization/pcloud',
        '-n',
        `home${index}`,
      );
    }
  }

  async apps(job: string) {
    const input = await this.side.caCertificate(this.lab);
    for (let index = 1; index <= repeats; index++) {
      const name = `hello${index}`;
      await this.time(job, this.side.installApp(name, 'home1', true));
      await this.expectNow('condition=Available', `deployment/${name}`, '-n', 'home1');
      await this.expectNow('condition=Ready', 'certificates', '--all', '-n', 'home1');
      await this.lab.output(['tee', 'ca.crt'], { input });
      await this.lab.output(['curl', '-fsS', '--cacert', 'ca.crt', `https://${name}.home1.${domain}`]);
    }
  }

  async fill(count: number, command: (name: string, wait: boolean) => string[]) {
    for (let index = 1; index <= count; index++)
      await this.lab.output(command(`filler${index}`, index === count));
    const kinds = 'kustomizations,helmreleases,certificates';
    await this.lab.output([
      'kubectl',
      'wait',
      '--for=condition=Ready',
      '--timeout=10m',
      kinds,
      '--all',
      '-A',
    ]);
  }

  private async time(job: string | undefined, command: string[]) {
    const start = performance.now();
    await this.lab.output(command);
    if (job) this.samples.push({ job, side: this.side.name, seconds: (performance.now() - start) / 1000 });
  }

  private expectNow(condition: string, ...objects: string[]) {
    return this.lab.output(['kubectl', 'wait', `--for=${condition}`, '--timeout=0', ...objects]);
  }
}
