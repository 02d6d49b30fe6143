import { createRoot } from 'react-dom/client';
import { App } from './app.tsx';
import { takeToken } from './client.ts';

takeToken();
// A new link that is pasted into an open tab changes only the fragment.
addEventListener('hashchange', () => takeToken() && location.reload());
createRoot(document.getElementById('page')!).render(<App />);
