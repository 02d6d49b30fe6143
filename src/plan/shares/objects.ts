import type { ObjectName, ObjectRef } from '../../model/objects.ts';
import { shareClaim, type Share } from '../../model/shares.ts';

/** Kubernetes wants a size for a remote share too, and the quota counts it. */
export const nominalSize = '1Mi';

/** The PersistentVolume of a remote share. */
export function shareVolume(environment: string, share: string): string {
  return `pcloud-share-${environment}--${share}`;
}

/** Outside the environment, whose apps can use the share but not read its password. */
export function shareLogin(environment: string, share: string): ObjectName {
  return { name: shareVolume(environment, share), namespace: 'kube-system' };
}

export function shareLoginRef(environment: string, share: string): ObjectRef {
  return { apiVersion: 'v1', kind: 'Secret', ...shareLogin(environment, share) };
}

export function shareLoginFile(share: string): string {
  return `share-${share}.sops.yaml`;
}

/** What `templates/environment/shares.yaml.hbs` needs of one share. */
export function shareData(environment: string, share: Share, storageClass: string): object {
  const { name, smb, nfs, username, size = nominalSize } = share;
  const isRemote = Boolean(smb ?? nfs);
  const [, server, path] = /^([^:]*):(.*)$/.exec(nfs ?? '') ?? [];
  return {
    name,
    size,
    smb,
    claim: shareClaim(name),
    volume: isRemote && shareVolume(environment, name),
    storageClass: isRemote ? '' : storageClass,
    nfs: nfs && { server, path },
    login: username && shareLogin(environment, name),
  };
}
