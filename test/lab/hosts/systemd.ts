import type { Host } from './host.ts';
import { Unit } from './unit.ts';
import { adminUnits, readUnitFile } from './unit-file.ts';

/** A host's service manager, from one boot to the next loss of power. */
export class Systemd {
  private readonly units = new Map<string, Unit>();

  constructor(
    private readonly host: Host,
    private readonly power: AbortSignal,
  ) {}

  /** Starts the enabled units. It does not wait for those that announce their readiness. */
  async boot() {
    const units = this.wantFolders().flatMap((folder) =>
      this.host.disk.list(folder).map((it) => this.unit(it)),
    );
    const loaded = units.filter((unit) => unit.file);
    const starts = loaded.map((unit) => unit.start());
    await Promise.all(starts.filter((_, index) => loaded[index]!.setting('Type') !== 'notify'));
  }

  /** A unit's file is read when it is first found, and then only on a reload. */
  unit(name: string): Unit {
    if (!this.units.has(name)) this.units.set(name, new Unit(this.host, name, this.power));
    const unit = this.units.get(name)!;
    unit.file ??= readUnitFile(this.host.disk, name);
    return unit;
  }

  all(): Unit[] {
    return [...this.units.values()];
  }

  reload() {
    for (const [name, unit] of this.units) unit.file = readUnitFile(this.host.disk, name);
  }

  isEnabled(name: string): boolean {
    return this.wantFolders().some((folder) => this.host.disk.list(folder).includes(name));
  }

  enable(name: string) {
    this.reload();
    const { path, settings } = this.unit(name).file!;
    for (const target of settings.WantedBy ?? [])
      this.host.disk.link(`${adminUnits}/${target}.wants/${name}`, path);
  }

  disable(name: string) {
    for (const folder of this.wantFolders()) this.host.disk.remove(`${folder}/${name}`);
    this.reload();
  }

  private wantFolders(): string[] {
    return this.host.disk
      .list(adminUnits)
      .filter((it) => it.endsWith('.wants'))
      .map((it) => `${adminUnits}/${it}`);
  }
}
