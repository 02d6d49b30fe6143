import { toYaml } from '../../formats/yaml.ts';
import type { BootstrapInput, Settings } from '../../model/settings.ts';

/** What was chosen is written as it is. What was not is shown, with its default or an example, as a comment. */
export function settingsFile(chosen: BootstrapInput, complete: Settings): string {
  const sections: [comment: string, fallbacks: BootstrapInput][] = [
    ['The kubeconfig context that these settings were made for.', { context: '' }],
    ["Free addresses on the nodes' network, outside the range of its DHCP server.", { addressPool: [] }],
    [
      'Pin these if DNS or a router points at them. Default: the first free ones of the pool.',
      { softServeIp: complete.softServeIp, ingressIp: complete.ingressIp },
    ],
    [
      'Apps answer at APP.ENVIRONMENT.DOMAIN. Default: a nip.io name, which needs no DNS of your own.',
      { domain: complete.domain },
    ],
    [
      "Certificates come from the cluster's own CA (`pcloud ca`), unless you choose Let's Encrypt.",
      { certificates: { mode: 'letsencrypt-cloudflare', email: 'admin@example.com' } },
    ],
    [
      'Where each node keeps volumes, and on how many nodes. Default: all of them, at most 3.',
      { storageDir: complete.storageDir, volumeDefaultReplicaCount: complete.volumeDefaultReplicaCount },
    ],
    [
      "The SSH key that administers the git server. Default: a new one. A path starts at this file's folder, or at ~.",
      { adminPrivKey: '~/.ssh/id_ed25519' },
    ],
    [
      'Parts that the cluster already has, which pcloud then uses instead of its own.',
      { existing: { storageClass: 'local-path' } },
    ],
  ];
  const rest = new Map<string, unknown>(Object.entries(chosen).filter(([, value]) => value !== undefined));
  const blocks = sections.map(([comment, fallbacks]) => {
    const lines = Object.entries(fallbacks).map(([key, fallback]) => {
      const yaml = toYaml({ [key]: rest.get(key) ?? fallback });
      return rest.delete(key) ? yaml : yaml.replace(/^(?=.)/gm, '#');
    });
    return `# ${comment}\n${lines.join('')}`;
  });
  return [
    '# The settings of a cluster. Check them with `pcloud doctor`, then run `pcloud bootstrap` beside this file.\n' +
      '# To use a line that starts with "#" and no space, take the "#" away.\n',
    ...blocks,
    ...(rest.size > 0 ? [toYaml(Object.fromEntries(rest))] : []),
  ].join('\n');
}
