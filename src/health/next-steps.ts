import { groupOf } from '../kube/kinds.ts';
import { appUnit, environmentUnit } from '../model/flux-objects.ts';
import { fluxNamespace } from '../model/names.ts';
import type { ObjectName, ObjectRef } from '../model/objects.ts';
import type { Fault } from './problem.ts';

/** What to do about a fault of `subject`, which `unit` applied. */
export function nextStepFor(fault: Fault, subject: ObjectRef, unit: ObjectName): string {
  const inPlatformRepo = unit.namespace === fluxNamespace;
  const environment = inPlatformRepo ? after(environmentUnit('').name, unit.name) : unit.namespace;
  const app = inPlatformRepo ? undefined : after(appUnit('', '').name, unit.name);
  const flag = environment ? ` --env ${environment}` : '';
  const sync = `\`pcloud sync${flag}\``;
  const checkout = `a checkout (\`pcloud clone${inPlatformRepo ? '' : flag} DIR\`)`;
  const change = app ? `\`pcloud app set ${app}${flag}\` or in ${checkout}` : checkout;
  const how = app ? `with ${change}` : `in ${change}`;
  const more = `For more: ${describeCommand(subject)}`;
  const logs = app
    ? `pcloud app logs ${app}${flag} --previous`
    : `kubectl logs ${subject.name} -n ${subject.namespace} --all-containers --previous`;

  const steps: Partial<Record<Fault, string>> = {
    Progressing: `Give it time; \`pcloud status${flag} --watch\` follows it. ${more}`,
    BuildFailed: `Fix or revert the file in ${checkout}, push, and run ${sync}.`,
    FieldRejected: `Correct that field in ${checkout}, push, and run ${sync}.`,
    DecryptionFailed: `In ${checkout}, encrypt the file again for the recipients in .sops.yaml, push, and run ${sync}.`,
    SourceFailed: `Flux cannot fetch the repo, so no new commit is applied. Check that the git server runs, then run ${sync}.`,
    Suspended: `Resume it: kubectl patch ${resourceOf(subject)} --type merge -p '{"spec":{"suspend":false}}'`,
    ReleaseStalled: `Flux has stopped trying. Correct the values or the chart ${how}, or run ${sync} to try again.`,
    ReleaseFailed: `Correct the values or the chart ${how}. Flux keeps trying, and ${sync} makes it try now.`,
    ObjectDeleted: `Run ${sync}, which installs it again.`,
    QuotaExceeded: `Raise the quota with \`pcloud env set ${environment ?? 'ENV'}\`, or ask for less ${how}.`,
    ImageMissing: `Correct the image's name or tag ${how}.${environment ? ' For a private registry, add a login with `pcloud env registry`.' : ''}`,
    CrashLoop: `Correct what its log complains of, ${how}. The whole log: ${logs}`,
    ConfigMissing: `Add the Secret or ConfigMap that it names, or correct the name, ${how}.`,
    Unschedulable: `Free or add a node that fits it, or ask for less ${how}.`,
    NotReady: `Check its port, its health check and its volumes. ${more}`,
    ClaimUnbound: `Check that its storage class exists and that the disks have room for its size, and correct the claim ${how}. ${more}`,
    PoolExhausted:
      'Have the Service ask for a free address of the pool in metallb.io/loadBalancerIPs. If none is free, widen addressPool with `pcloud config set`.',
    AddressUnassigned: `Check that the address it asks for is in the pool, and that nothing else holds it; \`pcloud status\` lists the holders. ${more}`,
    CertificateFailed: `Check the issuer's name, and for Let's Encrypt the DNS record and the token; \`pcloud doctor\` tests the names. ${more}`,
    TeardownBlocked: `Remove it, or the finalizer that holds it, then run the command that was stopping the environment again. ${more}`,
  };
  return steps[fault] ?? `Correct the cause, then run ${sync}. ${more}`;
}

export function describeCommand(subject: ObjectRef): string {
  return `kubectl describe ${resourceOf(subject)}`;
}

function resourceOf(ref: ObjectRef): string {
  const resource = [ref.kind.toLowerCase(), groupOf(ref)].filter(Boolean).join('.');
  return `${resource} ${ref.name}${ref.namespace ? ` -n ${ref.namespace}` : ''}`;
}

function after(prefix: string, name: string): string | undefined {
  return name.startsWith(prefix) ? name.slice(prefix.length) : undefined;
}
