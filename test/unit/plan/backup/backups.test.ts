import { describe, expect, it } from 'vitest';
import { isValid } from '../../../../src/formats/validation.ts';
import { backupSettingsSchema } from '../../../../src/model/backup-settings.ts';
import { backupLoginSecret, loginFor } from '../../../../src/plan/backup/login.ts';
import { checkBackups } from '../../../../src/plan/backup/schedule.ts';
import { backupsByClaim, parseMoment, volumeBackupsOf } from '../../../../src/plan/backup/volume-backups.ts';

describe('the backup settings', () => {
  it.each([
    ['s3://backups@eu-west-1/', true],
    ['s3://my.backups@auto/home/cluster', true],
    ['nfs://nas.lan:/export/backups', true],
    ['cifs://10.0.0.2/backups$/home', true],
    ['s3://backups/', false],
    ['nfs://nas.lan/export', false],
    ['cifs://kim:secret@nas.lan/backups', false],
    ['nfs://nas.lan:/a\nbackup-target: b', false],
    ['nfs://nas.lan:/a,b', false],
  ])('target %j is %s', (target, valid) => {
    expect(isValid({ target }, backupSettingsSchema)).toBe(valid);
  });

  it('take only a schedule that Longhorn would', () => {
    const check = (schedule: string) => () => checkBackups({ backups: { schedule } } as never);
    for (const good of ['0 3 * * *', '*/15 1-5,23 1 12 0', '5/10 * * * 6']) expect(check(good)).not.toThrow();
    for (const bad of [
      '',
      '0 3 * *',
      '60 * * * *',
      '0 5-1 * * *',
      '0 0 0 * *',
      '*/0 * * * *',
      '0 0 * * 7',
      'daily',
    ])
      expect(check(bad)).toThrow('not a cron schedule');
  });

  it('need the login of their kind of target', () => {
    const smb = backupLoginSecret({ username: 'kim', password: 'secret\n' });
    expect(loginFor('cifs://nas/b', undefined, smb)?.stringData).toEqual({
      CIFS_USERNAME: 'kim',
      CIFS_PASSWORD: 'secret',
    });
    expect(() => loginFor('s3://b@r/', undefined, smb)).toThrow('accessKeyId and secretAccessKey');
    expect(() => loginFor('nfs://nas:/b', smb)).toThrow('takes none');
  });
});

describe('the backups of a claim', () => {
  const backup = (
    name: string,
    day: number,
    { id = 'ours', pvStatus = 'Bound', state = 'Completed' } = {},
  ): any => ({
    metadata: { name },
    status: {
      state,
      url: `nfs://nas:/b?backup=${name}`,
      volumeName: 'pvc-1',
      snapshotCreatedAt: `2026-03-0${day}T03:00:00Z`,
      labels: {
        'pcloud-cluster': JSON.stringify({ id }),
        KubernetesStatus: JSON.stringify({ namespace: 'home', pvcName: 'data', pvStatus }),
      },
    },
  });
  const all = volumeBackupsOf([
    backup('first', 1),
    backup('second', 2),
    backup('replaced', 3, { pvStatus: 'Released' }),
    backup('foreign', 4, { id: 'theirs' }),
    backup('unfinished', 5, { state: 'InProgress' }),
  ]);
  const names = (at?: string) =>
    backupsByClaim(all, 'ours', at ? parseMoment(at) : undefined)
      .get('home/data')
      ?.map(({ name }) => name);

  it("leave out a replaced volume's, another cluster's and unfinished ones", () => {
    expect(names()).toEqual(['second', 'first']);
  });

  it('end at the moment that is asked for', () => {
    expect(names('2026-03-02T03:00:00Z')).toEqual(['second', 'first']);
    expect(names('2026-03-02T03:59:59+01:00')).toEqual(['first']);
    expect(names('2026-02-27')).toBeUndefined();
    for (const bad of ['2026-02-30', 'yesterday', '14', '2026-03-01 25:00'])
      expect(() => parseMoment(bad)).toThrow('not a time');
  });
});
