// npm run bench [-- --json] [--runs N] [--only SCENARIO,...]
import { prepare } from '../lab/setup/prepare.js';

await prepare();
await import('./main.ts');
