// Makes a function for each path, block and hold in each tier, and keeps it in that tier.

const IGNITION = 0, SPARKPLUG = 1, TURBOFAN = 2, MAGLEV = 3;
const tierNames = ['ignition', 'sparkplug', 'turbofan', 'maglev'];
const SPARE_HOLDER = 64, SPARE_VALUE = 65; // registers for training, after the harness's

// The bits of %GetOptimizationStatus shift between versions, but keep their order. Being on the
// stack sets two of them for an interpreted function, and the others lie beside those.
const bits = (() => {
    function probe() {
        return %GetOptimizationStatus(probe);
    }
    const running = probe() & ~%GetOptimizationStatus(probe);
    const executing = running & -running, interpreted = running - executing;
    return {
        frame: [interpreted, interpreted << 1, executing << 1, interpreted << 3],
        optimized: executing >> 7, // of the function, for its next call
    };
})();

function tierOfFrame(status) {
    for (let tier = IGNITION; tier <= MAGLEV; tier++)
        if (status & bits.frame[tier])
            return tier;
    return -1;
}

// Flags let a function reach only the tier that its name begins with. No two have the same
// source, or V8 would give them the same code.
let serial = 0;
function define(tier, parameters, body, keyword = 'function') {
    const name = `${tierNames[tier] ?? 'plain'}${serial++}`;
    const code = body.replaceAll('FRAME', `%GetOptimizationStatus(${name})`);
    return eval(`(${keyword} ${name}(${parameters}) { ${code} })`);
}

function isOptimized(code) {
    return (%GetOptimizationStatus(code) & bits.optimized) !== 0;
}

// Returns a function to call before each call of `code`, which brings that to its tier. `train`
// has to call it with every kind of holder that it will meet, or it would deoptimize in mid-call.
// Some guesses, such as that push is given a number, V8 gives up only after they have failed.
function keeperOf(code, tier, train) {
    const MOST_TRIES = 4;
    if (tier === SPARKPLUG)
        %CompileBaseline(code);
    if (tier < TURBOFAN)
        return () => {};
    return () => {
        for (let i = 0; i < MOST_TRIES && !isOptimized(code); i++) {
            %PrepareFunctionForOptimization(code);
            train();
            if (tier === TURBOFAN)
                %OptimizeFunctionOnNextCall(code);
            else
                %OptimizeMaglevOnNextCall(code);
            train();
        }
    };
}

// Compiled code is dropped when a map that it knows dies, so an object with each is kept.
const specimens = [];
function keepMap(object) {
    if (!specimens.some(kept => %HaveSameMap(kept, object)))
        specimens.push(object);
}

function specimen(shape, size) {
    const kept = make(shape, 1, 1, '');
    kept.pad = ''; // V8 must know that it changes, or the first real pad would deoptimize
    keepMap(kept);
    return make(shape, 1, size, '');
}

// Holders that are short and long, new and stored into.
function trainPath(code, shape) {
    const sources = [specimen(shape, 2), shape.other?.() ?? specimen(shape, 3)];
    for (const h of [specimen(shape, 1), specimen(shape, 120), shape.other?.() ?? sources[0]]) {
        for (const [turn, v] of [widened, sources[0], null, widened].entries()) {
            if (h.length === 0)
                h.push(null);
            code(h, 0, v, sources[turn % 2], 0, 1);
        }
        keepMap(h);
    }
}

function storePath(shape, tier, body) {
    const parameters = 'h, slot, v, source, from, count';
    if (tier < 0)
        return define(tier, parameters, body);
    const code = shape.storer ? define(-1, parameters, `const tier = ${tier}; ${body}`)
                              : define(tier, parameters, `${body}; answer[STATUS] = FRAME`);
    const storer = shape.storer?.(tier) ?? code;
    const keep = keeperOf(storer, tier, () => {
        if (storer !== code)
            storer(null);
        trainPath(code, shape);
    });
    return (h, slot, v, source, from, count) => {
        keep();
        code(h, slot, v, source, from, count);
        answer[STATUS] = tierOfFrame(answer[STATUS]);
    };
}

function loadPath(shape, tier, body) {
    const code = define(tier, 'h, slot', `let v; ${body}; answer[STATUS] = FRAME; return v`);
    const keep = keeperOf(code, tier, () => trainPath(code, shape));
    return (h, slot) => {
        keep();
        const value = code(h, slot);
        answer[STATUS] = tierOfFrame(answer[STATUS]);
        return loaded(value);
    };
}

function tell(isLive, status) {
    if (isLive)
        ranIn(tierOfFrame(status));
}
%NeverOptimizeFunction(tell); // so that it is not inlined, and its branch needs no training
%NeverOptimizeFunction(tierOfFrame);

// V8 turns a long array that is mostly holes into a dictionary, for which no path is trained.
function withoutHoles(array) {
    let filled = 0;
    while (array[filled] !== undefined)
        filled++;
    return array.fill(null, filled);
}

// A block's frame gets its objects from natives and passes none to a gap, since an argument would
// stay on the stack. It forgets v before a gap for the same reason. `id` is 0 once the holder is
// watched. The frame tells its tier after each gap too, where V8 might have deoptimized it.
function block(shape, tier, body, isLarge) {
    const tell = 'tell(isLive, FRAME)', tellAgain = body.includes('DEOPTIMIZE') ? '' : tell;
    const gap = `v = null; watch(h, id); id = 0; v = gap(isLive); ${tellAgain}`;
    const steps = body.replaceAll('GAP', gap)
                      .replaceAll('DEOPTIMIZE', 'if (isLive) %DeoptimizeNow()');
    const code = define(tier, 'isLive, to, value, id, size', `
        ${tell};
        let h, v = peek(value);
        ${steps};
        watch(h, id);
        ${tellAgain};
        return h`);
    const keep = keeperOf(code, tier, () => {
        for (const h of [specimen(shape, 3), shape.other?.() ?? specimen(shape, 3), widened]) {
            put(SPARE_HOLDER, h);
            put(SPARE_VALUE, h);
            code(false, SPARE_HOLDER, SPARE_VALUE, 0, isLarge ? 20000 : 3);
        }
    });
    return (to, value, id, size) => {
        keep();
        const h = code(true, to, value, id, size);
        return Array.isArray(h) ? withoutHoles(h) : h;
    };
}

function frameHold(tier) {
    const code = define(tier, 'from, isLive', `
        const h = take(from);
        const to = proceed(isLive, ${tier}, tierOfFrame(FRAME));
        put(to, h)`);
    const keep = keeperOf(code, tier, () => {
        put(SPARE_HOLDER, widened);
        code(SPARE_HOLDER, false);
    });
    return from => {
        keep();
        code(from, true);
    };
}

// The first buffer to be detached drops all code that uses a typed array.
%ArrayBufferDetach(new ArrayBuffer(1));

const registry = new FinalizationRegistry(finalized);

return {
    maker: name => (id, size, payload) => make(shapes[name], id, size, payload),
    reader: name => (h, slot) => loaded(shapes[name].read(h, slot)),
    storePath: (name, ...rest) => storePath(shapes[name], ...rest),
    loadPath: (name, ...rest) => loadPath(shapes[name], ...rest),
    block: (name, ...rest) => block(shapes[name], ...rest),
    frameHold,
    loaded,
    addFinalizer: (h, id) => registry.register(h, id),
    isOld: h => !%InYoungGeneration(h),
    payloadOf: h => h.payload,
    hasMaglev: () => eval('%IsMaglevEnabled()'),
};
