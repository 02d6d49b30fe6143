import { useSyncExternalStore } from 'react';

/** A place in the page, as `#/a/b`. It is made of names, which need no escaping. */
export function to(...steps: (string | undefined)[]): string {
  return `#/${steps.filter(Boolean).join('/')}`;
}

export function useRoute(): string[] {
  const hash = useSyncExternalStore(onHashChange, () => location.hash);
  return hash.slice(1).split('/').filter(Boolean);
}

function onHashChange(listener: () => void): () => void {
  addEventListener('hashchange', listener);
  return () => removeEventListener('hashchange', listener);
}
