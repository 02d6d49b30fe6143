const secretName =
  /^(?!existing).*(pass(word|wd|phrase)|(?<![a-z])pass|secret|token|(api|private|access|secret|encryption)[_-]?key)$/i;
const urlWithPassword = /:\/\/[^\s/:@]*:[^\s/@]+@/;

/** For values that no schema describes. Encrypting one too many costs nothing. */
export function looksSecret(name: unknown, value: unknown): boolean {
  if (typeof value !== 'string' && typeof value !== 'number') return false;
  const text = String(value);
  const isSwitch = /^(|true|false|yes|no|on|off|0|1)$/i.test(text);
  return urlWithPassword.test(text) || (secretName.test(String(name)) && !isSwitch);
}
