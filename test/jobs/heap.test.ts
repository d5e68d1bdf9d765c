import fc from "fast-check";
import { expect, test } from "vitest";
import { Heap } from "../../src/jobs/heap.js";

const step = fc.oneof(
  { weight: 3, arbitrary: fc.record({ push: fc.nat(20) }) },
  fc.record({ remove: fc.nat() }),
  fc.constant({ pop: true }),
);

test("the heap agrees with a stable sort under any pushes, pops and removals, repeated ones included", () => {
  const property = fc.property(fc.array(step, { maxLength: 200, size: "max" }), (steps) => {
    const heap = new Heap();
    const first = () => heap.due(heap.earliestMs);
    const pushed = [];
    let sorted = [];
    const remove = (entry) => {
      if (entry) heap.remove(entry);
      sorted = sorted.filter((other) => other !== entry);
    };
    for (const { push, remove: index, pop } of steps) {
      if (push === undefined) {
        remove(pop ? first() : pushed[index % pushed.length]);
      } else {
        const entry = { deadlineMs: push, id: -1 };
        heap.push(entry, push);
        pushed.push(entry);
        sorted = [...sorted, entry].sort((a, b) => a.deadlineMs - b.deadlineMs);
      }
      expect(first()).toBe(sorted[0]);
      expect([heap.size, heap.earliestMs]).toEqual([sorted.length, sorted[0]?.deadlineMs ?? Number.POSITIVE_INFINITY]);
    }
    for (const entry of sorted) {
      expect(first()).toBe(entry);
      heap.remove(entry);
    }
    expect(heap.size).toBe(0);
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});
