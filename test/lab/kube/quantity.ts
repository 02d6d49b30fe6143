const powers = { m: -1, k: 1, K: 1, M: 2, G: 3, T: 4, P: 5 };

/** A Kubernetes quantity such as `500m` or `2Gi`, as a number. */
export function parseQuantity(quantity: string | number): number {
  const [, amount, prefix, binary] = /^(.*?)([mkKMGTP])?(i)?$/.exec(String(quantity))!;
  return Number(amount) * (binary ? 1024 : 1000) ** (powers[prefix!] ?? 0);
}
