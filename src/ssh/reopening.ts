/** Opens something on first use, shares it, and opens it again after it has closed or failed to open. */
export function reopening<T>(open: (onClose: () => void) => Promise<T>): () => Promise<T> {
  let current: Promise<T> | undefined;
  return () => {
    const forget = (): void => {
      if (current === opening) current = undefined;
    };
    const opening: Promise<T> = (current ??= open(forget).catch((error: unknown) => {
      forget();
      throw error;
    }));
    return opening;
  };
}
