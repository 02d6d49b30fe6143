import { PcloudError } from '../../model/errors.ts';
import type { Settings } from '../../model/settings.ts';
import type { Draft } from '../../plan/draft.ts';
import { certificateMode, dnsTokenOf } from '../../plan/platform/certificates.ts';
import { dnsTokenPath } from '../../plan/platform/dns-token.ts';
import { readNamedFile } from '../../store/user-files.ts';
import type { Job } from '../job.ts';

/** The token to write for these settings: none if they need none, or if `draft` has one and none was given. */
export type DnsTokenSource = (
  settings: Settings,
  draft?: Draft,
  former?: string,
) => Promise<string | undefined>;

/** Reads `file` (`-` is standard input), or else asks: once, however often the change is planned. */
export function dnsTokenSource(job: Job, file?: string): DnsTokenSource {
  let text: string | undefined;
  return async (settings, draft, former) => {
    const token = dnsTokenOf(settings);
    if (!token) {
      if (file === undefined) return undefined;
      const cause = `a DNS token was given, but certificates.mode is ${certificateMode(settings)}, which uses none`;
      throw new PcloudError(
        'invalid-input',
        cause,
        'Leave the token out, or choose letsencrypt-gandi or letsencrypt-cloudflare.',
      );
    }
    if (file !== undefined) text ??= (await readNamedFile(file)).toString();
    else if (await draft?.exists(dnsTokenPath(token))) return undefined;
    text ??= former ?? (await job.ask?.(`${token.provider} token (${token.description}):`, { secret: true }));
    if (text !== undefined && /^[!-~]{1,1024}$/.test(text.trim())) return text.trim();
    throw new PcloudError(
      'invalid-input',
      text === undefined
        ? `${certificateMode(settings)} needs a ${token.provider} token: ${token.description}`
        : `that is not a ${token.provider} token, which is one word on one line`,
      'Give it with --dns-token-file FILE, or with --dns-token-file - on standard input.',
    );
  };
}
