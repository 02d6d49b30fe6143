// npm run bench [-- --json] [--runs N] [--only fresh,pulls,large]
import { prepare } from '../lab/setup/prepare.js';

await prepare();
await import('./main.ts');
