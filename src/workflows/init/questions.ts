import { mergeValues, parseAssignments } from '../../formats/values.ts';
import { hasCode, PcloudError } from '../../model/errors.ts';
import { bootstrapInputSchema, type BootstrapInput, type Settings } from '../../model/settings.ts';
import { checkCertifiable, checkCertificates } from '../../plan/platform/certificate-checks.ts';
import { askUntilValid, type Asker } from './ask.ts';

/** Completes the settings, and throws if the cluster cannot take them. */
export type Complete = (input: BootstrapInput) => Settings;

export function askForPool(
  asker: Asker,
  suggestion: string | undefined,
  accept: (addressPool: string[]) => Promise<unknown>,
): Promise<string[]> {
  asker.note(
    "pcloud needs a few free addresses on the nodes' network, outside the range of its DHCP server.",
  );
  const question = `Address pool (${suggestion ? `Enter for ${suggestion}` : 'FIRST-LAST'}):`;
  return askUntilValid(asker, question, async (answer) => {
    const addressPool = (answer || (suggestion ?? '')).split(',').map((range) => range.trim());
    await accept(addressPool);
    return addressPool;
  });
}

export function askForDomain(
  asker: Asker,
  input: BootstrapInput,
  complete: Complete,
): Promise<BootstrapInput> {
  const question = `Domain for your apps (Enter for ${complete(input).domain}, which needs no DNS):`;
  return askUntilValid(asker, question, (answer) => (answer ? withAnswer(input, 'domain', answer) : input));
}

/** Asks only if the domain is one that Let's Encrypt would sign for. */
export async function askForCertificates(
  asker: Asker,
  input: BootstrapInput,
  complete: Complete,
): Promise<BootstrapInput> {
  const settings = complete(input);
  if (input.certificates || input.existing?.issuer || !isCertifiable(settings)) return input;
  const question =
    "DNS provider, for Let's Encrypt certificates (cloudflare or gandi; Enter for a private CA):";
  const withMode = await askUntilValid(asker, question, (answer) => {
    if (answer === '') return undefined;
    if (!/^(cloudflare|gandi)$/i.test(answer))
      throw new PcloudError(
        'invalid-input',
        `pcloud knows no provider "${answer}"`,
        'Type one of the two, or nothing.',
      );
    const next = withAnswer(input, 'certificates.mode', `letsencrypt-${answer.toLowerCase()}`);
    checkCertifiable({ ...settings, certificates: next.certificates }, settings.domain);
    return next;
  });
  if (!withMode) return input;
  return askUntilValid(asker, "Email address for the Let's Encrypt account:", (answer) => {
    const next = withAnswer(withMode, 'certificates.email', answer);
    checkCertificates({ ...settings, certificates: next.certificates });
    return next;
  });
}

function isCertifiable(settings: Settings): boolean {
  try {
    checkCertifiable({ ...settings, certificates: { mode: 'letsencrypt-cloudflare' } }, settings.domain);
    return true;
  } catch (error) {
    if (hasCode(error, 'refused')) return false;
    throw error;
  }
}

function withAnswer(input: BootstrapInput, key: string, answer: string): BootstrapInput {
  return mergeValues(input, parseAssignments([`${key}=${answer}`], bootstrapInputSchema, 'your answer'));
}
