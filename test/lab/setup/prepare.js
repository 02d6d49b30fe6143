// Plain JavaScript on Node's own modules: this runs before any package is installed.
import { SetupError } from './cache.js';
import { prepareCheckout } from './checkout.js';
import { checkPrerequisites } from './prerequisites.js';
import { installPrograms } from './programs.js';

/**
 * The first call of every npm script that needs the lab. Afterwards TypeScript can be imported.
 * Returns the folder of the lab's programs.
 */
export async function prepare() {
  endWithParent();
  try {
    checkPrerequisites();
    prepareCheckout();
    const programs = installPrograms();
    (await import('tsx/esm/api')).register();
    return programs;
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    process.stderr.write(`lab: ${error.message}\n`);
    process.exit(1);
  }
}

/** A killed npm passes no signal on, and Node has no event for a parent's death. */
function endWithParent() {
  const parent = process.ppid;
  setInterval(() => process.ppid === parent || process.exit(1), 250).unref();
}
