import type { Agent, AgentOptions } from 'node:http';
// A static import in a file of its own: in the bundle, `import()` of a CommonJS package has no named exports.
import { SocksProxyAgent } from 'socks-proxy-agent';

export function socksAgent(proxy: string, options: AgentOptions): Agent {
  // With socks5://, kubectl lets the proxy resolve names; this library does so only for socks5h://.
  return new SocksProxyAgent(proxy.replace(/^socks5:/, 'socks5h:'), options);
}
