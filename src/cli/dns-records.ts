import type { DnsRecord } from '../workflows/doctor/dns.ts';

export function describeRecords(records: DnsRecord[]): string[] {
  if (records.length === 0) return [];
  return [
    '',
    'DNS records that your apps need:',
    ...records.map(({ name, type, value }) => `  ${name}  ${type}  ${value}`),
  ];
}
