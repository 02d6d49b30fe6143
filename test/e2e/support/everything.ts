/** Set by `npm run test:everything`. Other runs take a sample of crash points, sizes and slow scenarios. */
export const testsEverything = process.env.TEST_EVERYTHING === '1';
