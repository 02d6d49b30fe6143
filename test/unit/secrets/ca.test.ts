import { expect, test } from 'vitest';
import { generateCa } from '../../../src/secrets/ca.ts';
import { runWith } from '../formats/awkward.ts';

test('openssl strictly accepts the CA, and a certificate that it signs', async () => {
  const { certificate, privateKey } = await generateCa('home, O=x');
  const script = `openssl verify -x509_strict -check_ss_sig -CAfile ca ca
    openssl req -new -key key -subj /CN=app | openssl x509 -req -CA ca -CAkey key -out leaf
    openssl verify -CAfile ca leaf && openssl x509 -in ca -noout -text`;
  const output = runWith({ ca: certificate, key: privateKey }, ['sh', '-ec', script]);
  expect(output).toMatch(/ca: OK\nleaf: OK.*P-256.*CA:TRUE.*Certificate Sign/s);
});
