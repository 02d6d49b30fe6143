import { useState, type ReactNode } from 'react';
import type { CatalogApp } from '../../protocol.ts';
import { Empty, Tile, View } from '../parts/layout.tsx';
import { Answered } from '../parts/text.tsx';
import { to } from '../routes.ts';
import { useAnswer } from '../use-answer.ts';

export function CatalogView({ environment }: { environment?: string }): ReactNode {
  const catalog = useAnswer<CatalogApp[]>('/catalog');
  const [search, setSearch] = useState('');
  const words = search.toLowerCase().split(/\s+/);
  const matches = ({ name, description, keywords }: CatalogApp): boolean =>
    words.every((word) => [name, description, ...keywords].join(' ').toLowerCase().includes(word));
  return (
    <View
      title="Catalog"
      about={environment ? `Choose an app for ${environment}.` : 'Choose an app to install.'}
      actions={
        <input
          type="search"
          aria-label="Search the catalog"
          placeholder="Search"
          value={search}
          onChange={({ target }) => setSearch(target.value)}
        />
      }
    >
      <Answered answer={catalog}>
        {(apps) => (
          <>
            {!apps.some(matches) && (
              <Empty title={`No app matches “${search}”`}>Any image can run here too.</Empty>
            )}
            <ul className="grid">
              {apps.filter(matches).map((app) => (
                <Offer key={app.name} {...app} href={to('install', app.name, environment)} />
              ))}
              <Offer
                name="Your own image"
                description="Any container image that answers HTTP"
                href={to('image', environment)}
              />
            </ul>
          </>
        )}
      </Answered>
    </View>
  );
}

function Offer({ name, description, href }: { name: string; description: string; href: string }): ReactNode {
  return (
    <li className="card item">
      <Tile name={name} />
      <div>
        <a className="whole" href={href}>
          {name}
        </a>
        <p className="quiet">{description}</p>
      </div>
    </li>
  );
}
