import { Type, type Static } from '@sinclair/typebox';
import { closedObject } from './schema-parts.ts';

// No leading hyphen, space or shell character: these reach `ssh -G` and a ProxyCommand.
const sshWord = (description: string, characters: string): ReturnType<typeof Type.String> =>
  Type.String({
    description,
    pattern: `^[\\w:][\\w${characters}-]*$`,
    maxLength: 253,
    patternErrorMessage: `must hold only letters, digits and any of _${characters}-`,
  });

export const sshHostSchema = closedObject({
  host: sshWord('An address, a DNS name or a Host of ~/.ssh/config.', '.:'),
  user: Type.Optional(sshWord('The login name. Default: as ssh.', '.@')),
  port: Type.Optional(
    Type.Integer({ description: 'The SSH port. Default: as ssh.', minimum: 1, maximum: 65535 }),
  ),
  identityFile: Type.Optional(Type.String({ description: 'A private key file. Default: as ssh.' })),
});

export type SshHost = Static<typeof sshHostSchema>;

export const routeSchema = closedObject({
  bastion: Type.Optional(sshHostSchema),
  apiServers: Type.Optional(
    Type.Array(Type.String(), { description: 'Addresses to try when the server of the URL is down.' }),
  ),
});

/** How to reach a cluster. It is the `pcloud` extension of the cluster's entry in a kubeconfig. */
export type Route = Static<typeof routeSchema>;
