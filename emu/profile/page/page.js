// Draws the profile in the data element. All text from it enters the page as text nodes.
'use strict';

const data = JSON.parse(document.getElementById('data').textContent);
const LANES = 64;

// Building blocks.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') node.addEventListener(name, value);
    else node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child !== null) node.append(child);
  return node;
}
const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

const card = (title, ...children) => html('section', {}, html('h2', {}, title), children);
const note = (text) => html('p', {class: 'muted'}, text);
const picture = (width, height, description, ...children) =>
  svg('svg', {viewBox: `0 0 ${width} ${height}`, role: 'img', 'aria-label': description}, children);
const label = (x, y, text, anchor = 'middle', style = '') => svg('text', {x, y, 'text-anchor': anchor, class: style}, text);
const rule = (x1, y1, x2, y2) => svg('line', {x1, y1, x2, y2, class: 'rule'});
const box = (x, y, width, height, style, tip) => svg('rect', {x, y, width, height, class: style}, svg('title', {}, tip));

const range = (count) => [...Array(count).keys()];
const number = (value) => value ? value.toLocaleString('en', {maximumFractionDigits: 1}) : '';
const counted = (count, noun, ending = 's') => `${number(count) || 0} ${noun}${count === 1 ? '' : ending}`;
const hex = (pc) => '0x' + pc.toString(16).padStart(4, '0');
const placeOf = (item) => item.line ? `${item.file.split('/').pop()}:${item.line}` : hex(item.pc);

function chooser(description, names, choose) {
  return html('select', {'aria-label': description, change: (event) => choose(event.target.selectedIndex)},
              names.map((name) => html('option', {}, name)));
}

/** Each column has a title and `value(item)`, and may have `style(item)`. Empty columns are left out. */
function table(items, allColumns) {
  const columns = allColumns.filter((column) => items.some((item) => column.value(item) !== ''));
  const cell = (column, item) =>
    html('td', {class: `${column.isText ? 'text' : ''} ${column.style?.(item) ?? ''}`}, column.value(item));
  const rows = items.map((item) => html('tr', {}, columns.map((column) => cell(column, item))));
  const headings = columns.map((column) => html('th', {class: column.isText ? 'text' : '', title: column.tip ?? ''}, column.title));
  return {rows, node: html('table', {}, html('thead', {}, html('tr', {}, headings)), html('tbody', {}, rows))};
}

// Source and disassembly.

const COUNT_COLUMNS = [
  {title: 'executed', tip: 'Wave instructions', value: (item) => number(item.executed)},
  {title: 'lanes', tip: 'Active lanes, on average', value: (item) => number(item.active_lanes)},
  {title: 'ways', tip: 'The worst LDS bank conflict', value: (item) => item.lds_accesses ? number(item.conflict_ways) : '',
   style: (item) => item.extra_lds_passes ? 'bad' : ''},
  {title: 'lines', tip: 'cache lines per global access', value: (item) => number(item.lines_touched / item.global_accesses),
   style: (item) => item.extra_lines > 3 * item.global_accesses ? 'bad' : ''},
  {title: 'scratch', tip: 'Bytes to and from scratch', value: (item) => number(item.scratch_bytes)},
  {title: 'barriers', value: (item) => number(item.barriers)},
];

const heatOf = (item) => (item.executed ?? 0) + (item.extra_lds_passes ?? 0) + (item.extra_lines ?? 0);

/** A scrolling table with heat. `mark(test)` shows the items that the test accepts as chosen. */
function listing(items, placeColumn, choose) {
  const {rows, node} = table(items, [placeColumn, ...COUNT_COLUMNS, {title: '', isText: true, value: (item) => item.text}]);
  const hottest = items.reduce((most, item) => Math.max(most, heatOf(item)), 1);
  items.forEach((item, index) => {
    if (!item.executed) return;
    const share = heatOf(item) / hottest;
    rows[index].lastChild.style.background = `rgba(var(--heat), ${0.04 + 0.46 * share})`;
    fill(rows[index], {tabindex: 0, click: () => choose(item), keydown: (event) => event.key === 'Enter' && choose(item)}, []);
  });
  const frame = html('div', {class: 'listing'}, node);
  const mark = (test) => {
    rows.forEach((row, index) => row.classList.toggle('chosen', test(items[index])));
    const top = rows[items.findIndex(test)]?.offsetTop;
    if (top < frame.scrollTop + 20 || top > frame.scrollTop + frame.clientHeight - 20) frame.scrollTop = top - frame.clientHeight / 2;
  };
  return {node: frame, mark};
}

function sourceItems(kernel) {
  const counts = new Map(kernel.lines.map((line) => [`${line.line} ${line.file}`, line]));
  const files = Object.entries(kernel.sources);
  return files.flatMap(([file, texts]) => {
    const lines = texts.length > 0
      ? texts.map((text, index) => ({file, line: index + 1, text, ...counts.get(`${index + 1} ${file}`)}))
      : kernel.lines.filter((line) => line.file === file).map((line) => ({...line, text: '(the file cannot be read)'}));
    return files.length > 1 ? [{text: `== ${file}`}, ...lines] : lines;
  });
}

// LDS banks.

/** A cell for each lane and dword, with the number of distinct dwords that its group of lanes asks of its bank. */
function bankCells({requests, banks}) {
  const dwords = new Map();
  const cells = requests.flatMap(([lane, address, bytes, group]) =>
    range(((address + bytes - 1) >> 2) - (address >> 2) + 1).map((step) => {
      const dword = (address >> 2) + step;
      const key = group * banks + dword % banks;
      dwords.set(key, (dwords.get(key) ?? new Set()).add(dword));
      return {lane, dword, bank: dword % banks, key};
    }));
  return cells.map((cell) => ({...cell, ways: dwords.get(cell.key).size}));
}

function bankPicture(instruction) {
  const {banks} = instruction;
  const cells = bankCells(instruction);
  const ways = (half, bank) =>
    Math.max(0, ...cells.filter((cell) => cell.lane >> 5 === half && cell.bank === bank).map((cell) => cell.ways));
  const [left, top, width, height, gap] = [48, 20, 9, Math.max(256 / banks, 8), 40];
  const x = (lane) => left + lane * width + (lane >> 5) * gap;
  const y = (bank) => top + bank * height;
  const conflicts = (half, bank) => ways(half, bank) > instruction.least_ways;
  const halves = range(2).map((half) => {
    const [from, to] = [x(32 * half), x(32 * half + 31) + width];
    return [
      range(banks + 1).map((bank) => rule(from, y(bank), to, y(bank))),
      range(33).map((lane) => rule(from + lane * width, y(0), from + lane * width, y(banks))),
      range(banks).filter((bank) => conflicts(half, bank))
        .map((bank) => label(to + 3, y(bank + 0.5) + 4, `×${ways(half, bank)}`, 'start', 'conflict')),
    ];
  });
  return picture(x(LANES - 1) + gap, y(banks) + 4, 'The LDS banks that each lane uses', halves,
    range(LANES / 8).map((step) => label(x(8 * step), top - 6, `lane ${8 * step}`, 'start')),
    range(banks / 4).map((step) => label(left - 4, y(4 * step + 0.5) + 4, `bank ${4 * step}`, 'end')),
    cells.map(({lane, dword, bank, ways}) => box(x(lane), y(bank), width, height, ways > instruction.least_ways ? 'conflict' : 'good',
                                                 `lane ${lane}: byte ${4 * dword}, bank ${bank}`)));
}

function bankCard(kernel, choose) {
  const instructions = kernel.instructions.filter((instruction) => instruction.requests);
  if (instructions.length === 0) return {node: card('LDS banks', note('No instruction reached LDS.')), show() {}};
  const select = chooser('LDS instruction', instructions.map((each) => `${placeOf(each)}  ${each.text}  (${each.conflict_ways}-way)`),
                         (index) => choose(instructions[index]));
  const body = html('div');
  const show = (instruction) => {
    if (!instruction.requests) return;
    select.selectedIndex = instructions.indexOf(instruction);
    body.replaceChildren(bankPicture(instruction), note(
      `Its worst execution: one group of lanes asks one bank for ${counted(instruction.conflict_ways, 'distinct dword')}, ` +
      `and ${instruction.least_ways} is the least possible. Lanes that share a dword cost nothing.`));
  };
  show(instructions.reduce((a, b) => b.extra_lds_passes > a.extra_lds_passes ? b : a));
  return {node: card('LDS banks', select, body), show};
}

// The LDS pool.

function poolPicture(uses, size, poolBytes) {
  const [left, width, top, height] = [44, 640, 22, 20];
  const x = (byte) => left + byte / poolBytes * width;
  const turns = new Map();
  const boxes = uses.map(([group, base], order) => {
    const turn = turns.get(base) ?? 0;
    turns.set(base, turn + 1);
    const y = top + turn * height;
    const fits = x(size) - left > 7 * String(group).length + 2;
    return [box(x(base), y, x(size) - left, height - 3, 'window',
                `workgroup ${group}: bytes ${base} to ${base + size - 1}; number ${order + 1} to begin on this CU`),
            fits ? label(x(base + size / 2), y + 13, String(group), 'middle', 'label') : null];
  });
  const rows = Math.max(...turns.values());
  const bottom = top + rows * height;
  return picture(left + width + 24, bottom + 2, 'The windows of one LDS pool',
    range(5).map((step) => poolBytes * step / 4)
      .map((byte) => [rule(x(byte), top - 4, x(byte), bottom), label(x(byte), top - 8, `${byte / 1024} KiB`)]),
    range(rows).map((turn) => label(left - 6, top + turn * height + 13, `turn ${turn + 1}`, 'end')), boxes);
}

function poolCard(kernel) {
  const map = kernel.lds_map;
  const units = Object.entries(map.units);
  if (units.length === 0) return card('LDS pool', note('The kernel has no LDS.'));
  const body = html('div', {class: 'listing'});
  const size = kernel.occupancy.limits.lds.allocated;
  const show = (index) => {
    const [unit, uses] = units[index];
    const dealt = Math.ceil((map.workgroups - unit) / map.compute_units);
    body.replaceChildren(poolPicture(uses, size, map.pool_bytes), note(
      `Each box is a workgroup, by number, in its window of ${number(size)} bytes; below it is the next to take that window. ` +
      `Shown: ${uses.length} of this CU's ${counted(dealt, 'workgroup')}.`));
  };
  show(0);
  const variables = table(map.variables, ['in each window', 'offset', 'bytes'].map((title, index) =>
    ({title, isText: index === 0, value: (variable) => String(variable[index])})));
  return card('LDS pool', chooser('Compute unit', units.map(([unit]) => `CU ${unit}`), show), body, variables.node);
}

// Occupancy and buffers.

function occupancyChart(kernel, curve, title, unit = 1) {
  const [left, top, width, height] = [30, 10, 370, 130];
  const last = curve.points.at(-1)[0];
  const x = (amount) => left + amount / last * width;
  const y = (waves) => top + height * (1 - waves / kernel.wave_slots);
  // An amount is rounded up, so each value holds from the point before.
  const path = curve.points.map(([amount, waves], index) => `${index ? 'V' : `M${left},`}${y(waves)}H${x(amount)}`).join('');
  return picture(left + width + 16, top + height + 34, `Waves per CU against ${title}`,
    range(5).map((step) => {
      const [waves, amount] = [kernel.wave_slots * step / 4, last * step / 4];
      return [rule(left, y(waves), left + width, y(waves)), label(left - 6, y(waves) + 4, String(waves), 'end'),
              label(x(amount), y(0) + 14, String(amount / unit))];
    }),
    label(left + width / 2, y(0) + 30, `waves per CU against ${title}`), svg('path', {d: path, class: 'curve'}),
    svg('circle', {cx: x(curve.now), cy: y(kernel.occupancy.waves_per_cu), r: 4.5, class: 'conflict'}, svg('title', {}, 'This launch')));
}

function occupancyCard(kernel) {
  const occupancy = kernel.occupancy;
  const titles = {waves: 'wave slots', workgroups: 'workgroup slots', vgprs: 'VGPRs', sgprs: 'SGPRs', lds: 'LDS bytes'};
  const style = ([name]) => occupancy.limited_by.includes(name) ? 'bad' : '';
  const limits = table(Object.entries(occupancy.limits), [
    {title: 'limit', isText: true, style, value: ([name]) => titles[name]},
    ...['asked', 'granule', 'allocated', 'available', 'workgroups']
      .map((title) => ({title, style, value: ([, limit]) => String(limit[title] ?? 'any')}))]);
  return card(`Occupancy: ${kernel.headline}`, html('p', {}, occupancy.next_step),
    html('div', {class: 'charts'}, occupancyChart(kernel, kernel.curves.lds, 'KiB of LDS', 1024),
         occupancyChart(kernel, kernel.curves.vgprs, 'VGPRs'), occupancyChart(kernel, kernel.curves.items, 'workgroup size')),
    limits.node, note('Registers are counted per wave and per SIMD, the rest per workgroup and per CU. The dot is this launch.'));
}

function bufferCard(kernel) {
  if (kernel.buffers.length === 0) return null;
  const fits = (bytes) => (buffer) => buffer.bytes_per_workgroup <= bytes ? 'yes' : 'no';
  const counts = [['bytes', 'size'], ['read', 'bytes_read'], ['written', 'bytes_written'],
                  ['touched per workgroup', 'bytes_per_workgroup'], ['reads per byte', 'reads_per_byte']];
  return card('Buffers', table(kernel.buffers, [
    {title: '', isText: true, value: (buffer) => buffer.name},
    ...counts.map(([title, field]) => ({title, value: (buffer) => number(buffer[field])})),
    {title: `fits L1 (${number(kernel.l1_bytes)})`, value: fits(kernel.l1_bytes)},
    {title: `fits free LDS (${number(kernel.occupancy.free_lds) || 0})`, value: fits(kernel.occupancy.free_lds)}]).node);
}

// The page.

function findingCard(findings, link) {
  if (findings.length === 0) return null;
  return card('Findings', findings.map((finding) =>
    html('div', {class: `finding ${finding.is_error ? 'error' : ''}`}, finding.text, link(finding, 'Show the instruction'))));
}

function showKernel(kernel, main) {
  const sameLine = (a, b) => a.line === b.line && a.file === b.file;
  const hottest = (instructions) => instructions.reduce((a, b) => heatOf(b) > heatOf(a) ? b : a);
  const choose = (instruction) => {
    source.mark((line) => sameLine(line, instruction));
    code.mark((other) => other === instruction);
    banks.show(instruction);
  };
  const link = (item, text) => {
    const isElsewhere = item.kernel && (item.kernel !== kernel.name || item.program !== kernel.program);
    const instruction = !isElsewhere && kernel.instructions.find((each) => each.pc === item.pc);
    return instruction ? html('a', {href: '#', click: (event) => { event.preventDefault(); choose(instruction); }}, text) : null;
  };
  const source = listing(sourceItems(kernel), {title: 'line', value: (item) => String(item.line ?? '')},
                         (line) => choose(hottest(kernel.instructions.filter((each) => sameLine(each, line)))));
  const code = listing(kernel.instructions, {title: 'address', value: (item) => hex(item.pc)}, choose);
  const banks = bankCard(kernel, choose);
  const advice = kernel.advice.map((each) => html('li', {}, 'pc' in each ? [link(each, placeOf(each)), ': '] : null, each.message));

  document.title = `${kernel.name}: gcnemu profile`;
  fill(main, {}, [
    html('h1', {}, `${kernel.label} on ${kernel.target}`),
    note(`${counted(kernel.launches, 'launch', 'es')}, ${counted(kernel.workgroups, 'workgroup')}, ${counted(kernel.waves, 'wave')}, ` +
         `${counted(kernel.total.executed, 'wave instruction')}. These are exact counts, not timings. ` +
         'Heat adds up executions, extra LDS passes and extra lines.'),
    findingCard(data.findings, link),
    card('Advice', advice.length > 0 ? html('ul', {}, advice) : note('The counts give no cause for advice.')),
    html('div', {class: 'columns'},
         card('Source', kernel.lines.length > 0 ? source.node : note('The code object has no line information.')),
         card('Executed instructions', code.node)),
    html('div', {class: 'columns'}, banks.node, poolCard(kernel)), occupancyCard(kernel), bufferCard(kernel)]);
  if (kernel.instructions.length > 0) choose(hottest(kernel.instructions));
}

function showPage() {
  const main = html('main');
  const show = (index) => {
    main.replaceChildren();
    showKernel(data.kernels[index], main);
  };
  fill(document.body, {}, [data.kernels.length > 1 ? chooser('Kernel', data.kernels.map((kernel) => kernel.label), show) : null, main]);
  if (data.kernels.length > 0) show(0);
  else fill(main, {}, [html('h1', {}, 'No kernel ran'), findingCard(data.findings, () => null)]);
}

showPage();
