import { promisify } from 'node:util';
import ssh2, { type BaseAgent, type ParsedKey } from 'ssh2';
import { publicHalf } from './keys.ts';

/** An agent and the keys that it holds. Like ssh, this carries on without an agent that has gone away. */
export async function openAgent(
  socket = process.env.SSH_AUTH_SOCK,
): Promise<{ agent: BaseAgent; keys: ParsedKey[] } | undefined> {
  if (!socket) return undefined;
  const agent = ssh2.createAgent(socket);
  const keys = await promisify(agent.getIdentities.bind(agent))().catch(() => []);
  return { agent, keys: keys as ParsedKey[] };
}

/** The user's agent narrowed to one key, or undefined if there is no agent or it lacks that key. */
export async function agentHolding(publicKey: string): Promise<BaseAgent | undefined> {
  const { agent, keys } = (await openAgent()) ?? {};
  const key = keys?.find((each) => publicHalf(each) === publicKey);
  if (!agent || !key) return undefined;
  agent.getIdentities = (callback) => callback(null, [key]);
  return agent;
}
