// node heap_outgrows_its_live_data.js
// With under 32 MiB live, V8 lets RSS grow by more than a quarter of the garbage. No object is
// lost. The first line has one large object live at a time, and the second a ring of small ones.
'use strict';
const {execFileSync} = require('child_process');
const MIB = 2 ** 20, GARBAGE = 672 * MIB;

function churn(bytes, places) {
    const ring = new Array(places).fill(null), start = process.memoryUsage.rss();
    let peak = start;
    for (let i = 0; i * bytes < GARBAGE; i++) {
        ring[i % places] = new Array(bytes / 8).fill(null);
        peak = Math.max(peak, process.memoryUsage.rss());
    }
    console.log(`${places} live of ${bytes / MIB} MiB: RSS grew by ${(peak - start) >> 20} MiB ` +
                `for ${GARBAGE / MIB} MiB of garbage`);
}

if (process.argv.length > 2)
    churn(Number(process.argv[2]), Number(process.argv[3]));
else
    for (const sizes of [[28 * MIB, 1], [MIB, 28]])
        execFileSync(process.execPath, [__filename, ...sizes], {stdio: 'inherit'});
