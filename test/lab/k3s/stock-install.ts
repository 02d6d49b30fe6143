import type { Host } from '../hosts/host.ts';
import { k3sBinary } from './mirror.ts';
import { architectureOf } from './run.ts';

const unitFile = '/etc/systemd/system/k3s.service';

const unit = `[Install]
WantedBy=multi-user.target

[Service]
Type=notify
EnvironmentFile=-${unitFile}.env
KillMode=process
TimeoutStartSec=0
Restart=always
RestartSec=5s
ExecStart=/usr/local/bin/k3s server
`;

const uninstall = `#!/bin/sh
systemctl disable --now k3s
rm -rf ${unitFile} ${unitFile}.env /etc/rancher/k3s /var/lib/rancher/k3s /var/lib/kubelet
cd /usr/local/bin && rm -f k3s kubectl crictl ctr k3s-killall.sh k3s-uninstall.sh
systemctl daemon-reload
`;

/** Leaves the files that k3s's install script leaves when it is given no option, and starts the server. */
export async function installStockK3s(host: Host, version: string) {
  const { disk } = host;
  disk.write('/usr/local/bin/k3s', k3sBinary(version, architectureOf(host)), 0o755);
  for (const name of ['kubectl', 'crictl', 'ctr']) disk.link(`/usr/local/bin/${name}`, 'k3s');
  disk.write('/usr/local/bin/k3s-killall.sh', '#!/bin/sh\nsystemctl stop k3s\n', 0o755);
  disk.write('/usr/local/bin/k3s-uninstall.sh', uninstall, 0o755);
  disk.write(unitFile, unit);
  disk.write(`${unitFile}.env`, '', 0o600);
  const { exitCode, stdout } = await host.run('systemctl enable --now k3s || { journalctl -u k3s; false; }');
  if (exitCode !== 0) throw new Error(`the stock k3s did not start on ${host.name}:\n${stdout}`);
}
