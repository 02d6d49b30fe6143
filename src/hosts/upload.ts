import { createReadStream } from 'node:fs';
import { dirname } from 'node:path/posix';
import type { Machine } from '../ssh/machine.ts';
import { quoteWords } from '../ssh/quote.ts';
import { configFolder, paths } from './paths.ts';
import type { ReleaseFile } from './release.ts';
import { runAsRoot } from './script.ts';

/** Takes standard input into `$new`, and stops unless all of it arrived. */
function receive(folder: string, { sha256 }: ReleaseFile): string {
  return `mkdir -p ${quoteWords([folder])}
new=${quoteWords([folder])}/.pcloud-upload.$$
trap 'rm -f "$new"' EXIT
cat >"$new"
case $(sha256sum <"$new") in ${sha256}*) ;; *) echo 'the upload does not match its checksum' >&2; exit 1 ;; esac
`;
}

/** A running k3s carries on with the old file until it is restarted. */
export async function uploadBinary(
  machine: Machine,
  file: ReleaseFile,
  { version, target = paths.binary, signal }: { version: string; target?: string; signal: AbortSignal },
): Promise<void> {
  const script = `${receive(dirname(target), file)}chmod 755 "$new"
found=$("$new" --version | sed -n 's/^k3s version \\([^ ]*\\).*/\\1/p')
[ "$found" = ${quoteWords([version])} ] || { echo "the binary is k3s $found, not ${version}" >&2; exit 1; }
mkdir -p ${configFolder}
: >${paths.restartPending}
mv -f "$new" ${quoteWords([target])}
if command -v restorecon >/dev/null; then restorecon ${quoteWords([target])}; fi
echo "$found" >${paths.pinned}
`;
  await runAsRoot(machine, 'install the k3s binary', script, {
    signal,
    input: createReadStream(file.path),
    hint: "Check the release's files and its version, and the machine's disk, then run the same command again.",
  });
}

/** The name shows which archive a machine has, without reading it all again. */
export function archiveNameOf({ path, sha256 }: ReleaseFile): string {
  return `pcloud-${sha256.slice(0, 16)}${path.slice(path.lastIndexOf('.tar'))}`;
}

/** k3s imports every archive of this folder when it starts. */
export async function uploadImages(machine: Machine, file: ReleaseFile, signal: AbortSignal): Promise<void> {
  const script = `${receive(dirname(paths.images), file)}mkdir -p ${paths.images}
rm -f ${paths.images}/pcloud-*
mv -f "$new" ${paths.images}/${archiveNameOf(file)}
`;
  await runAsRoot(machine, "install k3s's images", script, { signal, input: createReadStream(file.path) });
}
