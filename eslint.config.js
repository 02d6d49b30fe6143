import js from '@eslint/js';
import tseslint from 'typescript-eslint';

// A folder may import only the folders after it.
const layers = [
  'cli',
  'web',
  'workflows',
  'steps',
  'health',
  'git',
  'soft-serve',
  'hosts',
  'helm',
  'flux',
  'kube',
  'ssh',
  'secrets',
  'store',
  'plan',
  'formats',
  'model',
];
const pureLayers = ['plan', 'formats', 'model'];
const inputOutput = {
  regex: '^(node:(?!(path|util|crypto)$)|(execa|ssh2|isomorphic-git|tar|env-paths|@kubernetes/.*)$)',
  message: 'plan, formats and model do no I/O.',
};

function layerRules(layer, index) {
  const pure = pureLayers.includes(layer);
  const upward = {
    regex: `^(\\.\\./)+(${['test', ...layers.slice(0, index)].join('|')})/`,
    message: 'Imports point down the list of layers in eslint.config.js.',
  };
  return {
    files: [`src/${layer}/**`],
    rules: {
      'no-restricted-imports': ['error', { patterns: pure ? [upward, inputOutput] : [upward] }],
      'no-restricted-globals': ['error', ...(pure ? ['process', 'fetch'] : [])],
    },
  };
}

export default tseslint.config(
  { ignores: ['dist'] },
  js.configs.recommended,
  tseslint.configs.recommended,
  { rules: { 'no-undef': 'off' } },
  {
    files: ['src/**'],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      'no-console': 'error',
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
    },
  },
  { files: ['test/**'], rules: { '@typescript-eslint/no-explicit-any': 'off' } },
  layers.map(layerRules),
);
