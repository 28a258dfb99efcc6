'use strict';

// The page is at ROOT/sales/ID/page, wherever a CDN mounts ROOT.
const root = '../..';
const saleURL = `${root}/sales/${location.pathname.split('/').at(-2)}`;

const saleEvery = 4000, resultEvery = 700, orderEvery = 2000, lateAfter = 5000, replyWithin = 15000; // milliseconds
const doubleClick = 500;
const looksInDoubt = 3; // a buy that timed out may still be on its way

// A browser that blocks storage throws; the page then lasts until a reload.
function remember(store, key, value) {
  try {
    if (value !== undefined) window[store].setItem(key, value);
    return window[store].getItem(key) ?? '';
  } catch {
    return value ?? '';
  }
}

function takeToken() {
  const given = /[#&]token=([^&]+)/.exec(location.hash)?.[1];
  if (!given) return remember('sessionStorage', 'token');
  history.replaceState(null, '', location.pathname + location.search);
  // A header holds bytes, so each escape becomes one.
  return remember('sessionStorage', 'token',
    given.replace(/%([0-9a-f]{2})/gi, (_, hex) => String.fromCharCode(parseInt(hex, 16))));
}

const token = takeToken();
const device = remember('localStorage', 'device')
  || remember('localStorage', 'device', crypto.getRandomValues(new Uint32Array(4)).join('-'));
const own = (key, value) => remember('sessionStorage', `${key} ${saleURL} ${token}`, value);

// phase is one of: anonymous, checking, idle, queued, storing, ordered.
const state = {
  phase: !token ? 'anonymous' : own('ticket') ? 'queued' : 'checking',
  ticket: own('ticket'), registered: own('registered'), note: '', busy: false, doubts: 0,
};

function update(change) {
  Object.assign(state, change);
  own('ticket', state.phase === 'queued' ? state.ticket : '');
  render();
}

// ask never throws: a reply that is lost, or is not the server's, is an unknown outcome.
async function ask(method, url, headers = {Authorization: `Bearer ${token}`, 'X-Device-Id': device}) {
  try {
    const reply = await fetch(url, {method, headers, signal: AbortSignal.timeout(replyWithin)});
    return {...await reply.json(), code: reply.status};
  } catch {
    return {outcome: 'unknown', code: 0};
  }
}

// So that a crowd which loaded the page together does not poll together.
const jittered = time => time * (0.75 + Math.random() / 2);

// The server's time, estimated from its last reply. The estimate runs late, so the button never appears early.
const now = () => Date.parse(state.sale.now) + performance.now() - state.heard;

async function followSale() {
  const sale = await ask('GET', saleURL, {});
  if (sale.code === 200) update({sale, heard: performance.now()});
  if (state.sale && !state.item?.final) readItem();
  setTimeout(followSale, jittered(saleEvery));
}

async function readItem() {
  const item = await ask('GET', `${root}/items/${state.sale.item}`, {});
  const description = item.code === 404 ? '' : 'The details cannot be shown right now. You can still buy.';
  update({item: {title: `Item ${state.sale.item}`, description, ...item,
    final: item.code === 200 || item.code === 404}});
}

// Each poll and each action returns a change to the state.

function refused(reply) {
  if (reply.code === 401) return {phase: 'anonymous', note: 'Your link is not valid.'};
  const note = {
    sold_out: 'Sorry, it is sold out.', closed: 'The sale is not open.',
    throttled: 'It is very busy. Please try again in a moment.',
    unknown: 'There was no answer. Please try again.',
  }[reply.outcome];
  return {note: note ?? `Refused: ${reply.detail}.`};
}

function decided(reply) {
  if (reply.outcome === 'queued') return {phase: 'queued', ticket: reply.ticket ?? state.ticket};
  if (reply.outcome === 'won') return {phase: 'storing', won: reply.order, since: performance.now()};
  if (reply.outcome === 'duplicate') return {phase: 'checking',
    otherwise: 'Your last order is still being released. Please try again.'};
  if (reply.outcome === 'unknown' || !reply.outcome) {
    return {phase: 'checking', doubts: looksInDoubt, doubted: true, otherwise: 'No order was made. Please try again.'};
  }
  // The last unit may have gone to this buyer's own earlier try.
  return state.doubted ? {phase: 'checking', otherwise: refused(reply).note} : {phase: 'idle', ...refused(reply)};
}

function ordered(order) {
  const ended = {cancelled: 'Your order is cancelled.',
    expired: 'Your order expired, because it was not paid in time.'}[order.state];
  if (ended) return {phase: 'idle', order: null, won: '', note: ended};
  return {phase: 'ordered', order, won: order.order, ...(order.state !== state.order?.state && {note: ''})};
}

async function lookAtOrder(id = state.won) {
  const order = await ask('GET', `${saleURL}/orders/${id}`);
  if (order.code === 404) return {phase: 'ordered', order: {state: 'placed'}, won: id}; // a strategy without payments
  return order.code === 200 ? ordered(order) : {};
}

async function lookAtStatus() {
  const status = await ask('GET', `${saleURL}/status`);
  if (status.code === 401) return refused(status);
  if (status.code !== 200) return {};
  if (status.stored) return lookAtOrder(status.order);
  if (status.order) return state.phase === 'storing' ? {} : decided(status);
  if (state.doubts > 0) return {doubts: state.doubts - 1};
  if (state.phase === 'storing') return {phase: 'idle', won: '', note: 'Your order has expired or been cancelled.'};
  return {phase: 'idle', otherwise: '', note: state.otherwise ?? ''};
}

async function lookAtTicket() {
  const reply = await ask('GET', `${saleURL}/tickets/${state.ticket}`);
  if (reply.code === 404) return {phase: 'checking',
    otherwise: 'Your place in the queue has lapsed. Please try again.'};
  const undecided = reply.code === 0 || reply.code >= 500;
  return undecided ? {} : decided(reply);
}

// If the result of a payment or cancellation is unknown, the next poll of the order shows it.
const changed = reply => reply.code === 200 ? ordered(reply) : refused(reply);

const actions = {
  async register() {
    const reply = await ask('POST', `${saleURL}/registration`);
    if (reply.outcome === 'closed') return {note: 'Registration has closed.'};
    return reply.code === 200 ? {registered: own('registered', 'yes')} : refused(reply);
  },
  async buy() {
    if (!state.sale.needs_link) return decided(await ask('POST', `${saleURL}/buy`));
    const reply = await ask('POST', `${saleURL}/link`);
    if (reply.code !== 200) return reply.code === 410 ? decided(reply) : refused(reply);
    return decided(await ask('POST', `${saleURL}/buy?link=${reply.link}`));
  },
  async reorder() {
    const reply = await ask('POST', `${saleURL}/reorder`);
    return reply.code === 200 ? {since: performance.now(), note: 'Your order has been sent again.'} : refused(reply);
  },
  async pay() {
    const link = await ask('POST', `${saleURL}/orders/${state.won}/payment`);
    if (link.code !== 200) return refused(link);
    if (link.url.startsWith('/')) return changed(await ask('POST', root + link.url, {})); // the sandbox
    location.assign(link.url);
    return {};
  },
  async cancel() {
    return changed(await ask('POST', `${saleURL}/orders/${state.won}/cancel`));
  },
};

let turn = 0; // the result of a poll is dropped if an action started after it

async function follow() {
  const look = {checking: lookAtStatus, storing: lookAtStatus, queued: lookAtTicket}[state.phase]
    ?? (state.order?.state === 'unpaid' && lookAtOrder);
  if (!look) return;
  const mine = ++turn, change = await look();
  if (mine !== turn) return;
  update(change);
  setTimeout(() => mine === turn && follow(), jittered(state.phase === 'ordered' ? orderEvery : resultEvery));
}

async function act(action) {
  if (state.busy) return;
  turn++;
  update({busy: true, note: ''});
  // A quick reply must not put a live button under the second half of a double click.
  const rested = new Promise(resolve => setTimeout(resolve, doubleClick));
  update(await action());
  await rested;
  update({busy: false});
  follow();
}

const element = id => document.getElementById(id);
const money = amount => (amount / 100).toLocaleString(undefined, {minimumFractionDigits: 2});

// Writing the same text again would make a screen reader repeat it.
function write(id, text = '') {
  if (element(id).textContent !== text) element(id).textContent = text;
}

function offer(id, shown, enabled = true) {
  element(id).hidden = !shown;
  element(id).disabled = !enabled || state.busy;
}

function clock(time) {
  const seconds = Math.max(Math.ceil(time / 1000), 0), days = Math.floor(seconds / 86400);
  return (days ? `${days}d ` : '') + new Date(seconds * 1000).toISOString().slice(11, 19);
}

function render() {
  const {sale, item, phase, order} = state;
  if (!sale) return;
  const left = time => Date.parse(time) - now(); // NaN, and so neither ahead nor past, if the sale has no such time
  const early = left(sale.opens) > 0, over = left(sale.closes) <= 0, unpaid = order?.state === 'unpaid';
  const registering = left(sale.register_by) > 0 && !state.registered;
  const late = phase === 'storing' && performance.now() - state.since > lateAfter;
  const [until, deadline] = order ? ['Pay within', unpaid && order.expires]
    : registering ? ['Register within', sale.register_by]
    : early ? ['Opens in', sale.opens] : ['Closes in', !over && sale.closes];

  write('title', item?.title ?? `Item ${sale.item}`);
  write('description', item?.description);
  write('price', money(sale.price));
  write('stock', {plenty: 'In stock', low: 'Almost gone', none: 'Sold out'}[sale.stock]);
  element('stock').className = sale.stock;
  write('until', deadline ? until : '');
  write('countdown', deadline ? clock(left(deadline)) : '');
  write('message', {
    anonymous: 'To buy, sign in at the shop and open this page by your personal link, which ends in #token=…',
    checking: 'Checking for your order…',
    queued: 'You are in the queue. Keep this page open.',
    storing: late ? 'It is yours, but your order is taking longer than usual.'
      : 'It is yours! Your order is being written…',
    ordered: {unpaid: 'It is yours! Pay to keep it.', paid: 'Paid. Thank you!', placed: 'It is yours!'}[order?.state],
    idle: over ? 'The sale is over.' : sale.stopped ? 'The sale is paused.'
      : early && state.registered ? 'You are registered.' : '',
  }[phase]);
  write('note', state.note);
  write('order', state.won && `Order ${state.won}`);
  write('pay', unpaid ? `Pay ${money(order.amount)}` : 'Pay');
  offer('register', phase === 'idle' && registering);
  offer('buy', ['idle', 'checking', 'queued'].includes(phase) && !registering,
    phase === 'idle' && !early && !over && !sale.stopped && sale.stock !== 'none');
  offer('reorder', late);
  offer('pay', unpaid);
  offer('cancel', unpaid);
}

for (const [id, action] of Object.entries(actions)) element(id).addEventListener('click', () => act(action));
addEventListener('hashchange', () => location.hash.includes('token=') && location.reload());
setInterval(render, 100);
followSale();
follow();
