import { promisify } from 'node:util';
import ssh2, { type BaseAgent, type ParsedKey } from 'ssh2';
import { publicHalf } from './keys.ts';

/** The user's agent narrowed to one key, or undefined if there is no agent or it lacks that key. */
export async function agentHolding(publicKey: string): Promise<BaseAgent | undefined> {
  const socket = process.env.SSH_AUTH_SOCK;
  if (!socket) return undefined;
  const agent = ssh2.createAgent(socket);
  // Like ssh, carry on without an agent that has gone away.
  const keys = await promisify(agent.getIdentities.bind(agent))().catch(() => []);
  const key = (keys as ParsedKey[]).find((each) => publicHalf(each) === publicKey);
  if (!key) return undefined;
  agent.getIdentities = (callback) => callback(null, [key]);
  return agent;
}
