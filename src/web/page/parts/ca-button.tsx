import { useState, type ReactNode } from 'react';
import type { Failure } from '../../protocol.ts';
import { call, failureOf } from '../client.ts';
import { FailureNotice } from './text.tsx';

export function CaButton(): ReactNode {
  const [failure, setFailure] = useState<Failure>();
  const download = (): Promise<void> =>
    call<string>('/ca').then(save, (error: unknown) => setFailure(failureOf(error)));
  if (failure) return <FailureNotice failure={failure} />;
  return <button onClick={() => void download()}>Download the CA certificate</button>;
}

function save(certificate: string): void {
  const href = URL.createObjectURL(new Blob([certificate, '\n']));
  Object.assign(document.createElement('a'), { href, download: 'pcloud.crt' }).click();
}
