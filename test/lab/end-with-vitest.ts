// A test file's process would outlive a killed vitest, and keep its labs. Vitest disables process.exit here.
process.once('disconnect', () => process.kill(process.pid, 'SIGKILL'));
