// Simulates a circuit of truth tables, flip-flops, memories and multipliers, for circuit.py.
// It works only where a signal changes, so a SoC that waits for its UART costs little.
//
// Each node drives the net of its own number. The nodes without a clock come first, each after all
// that it reads. A flip-flop is a table whose output changes only at its clock's edge.

#include <algorithm>
#include <cstdint>
#include <vector>

namespace {

using Net = uint32_t;
using Word = uint64_t;

// A table, or a bus: up to 64 nets that a memory or a multiplier takes as one number.
struct Node {
    Word inputs = 0, table = 0;
};

struct Reader {
    Net node;
    uint32_t bit;
};

struct Driver {
    uint32_t first_reader = 0, first_bus_reader = 0;
    int32_t block = -1;
    bool level = false;
};

struct BusReader {
    Net bus, block;
    uint32_t bit;
};

// A multiplier of two buses, or else a memory's read port, whose address is the first.
struct Block {
    Net first, second;
    int memory;
    std::vector<Net> outputs;
    Word value = 0;
};

struct Memory {
    std::vector<Word> words;
    std::vector<Net> read_ports;
};

struct WritePort {
    int memory;
    Net address, data, mask;
};

// All that acts on one edge of one net. Its flip-flops fill whole words of `due`.
struct Edge {
    Net clock;
    bool rising, last_level;
    uint32_t first_word, end_word;
    std::vector<WritePort> write_ports;
};

struct Oscillator {
    Net net;
    double edges_per_second;
    uint64_t edges = 0;
    double next() const { return (edges + 1) / edges_per_second; }
};

struct Circuit {
    std::vector<Node> nodes;
    std::vector<Driver> drivers;
    std::vector<Reader> readers;
    std::vector<BusReader> bus_readers;
    std::vector<Block> blocks;
    std::vector<Memory> memories;
    std::vector<Edge> edges;
    std::vector<Oscillator> oscillators;
    // A bit for each node: a table that disagrees with its net, or a block whose inputs have changed.
    std::vector<Word> due;
    uint32_t unclocked_words = 0;
    bool settled = false;
    std::vector<Net> flipping;

    void wake(Net block) {
        due[block / 64] |= Word{1} << block % 64;
        settled = false;
    }

    void flip(Net net) {
        Driver *driver = &drivers[net];
        driver->level ^= 1;
        for (uint32_t i = driver->first_reader, end = driver[1].first_reader; i < end; i++) {
            Reader reader = readers[i];
            Node &node = nodes[reader.node];
            Word before = node.table >> node.inputs;
            node.inputs ^= Word{1} << reader.bit;
            due[reader.node / 64] ^= ((before ^ node.table >> node.inputs) & 1) << reader.node % 64;
        }
        for (uint32_t i = driver->first_bus_reader; i < driver[1].first_bus_reader; i++) {
            nodes[bus_readers[i].bus].inputs ^= Word{1} << bus_readers[i].bit;
            wake(bus_readers[i].block);
        }
    }

    void drive(Net net, bool level) {
        if (drivers[net].level == level) return;
        flip(net);
        if (drivers[net].first_reader != drivers[net + 1].first_reader) settled = false;
    }

    void evaluate(Block &block) {
        Word first = nodes[block.first].inputs;
        Word value = block.memory < 0 ? first * nodes[block.second].inputs
                                      : memories[block.memory].words[first];
        value &= ~Word{0} >> (64 - block.outputs.size());
        for (Word changed = value ^ block.value; changed; changed &= changed - 1)
            flip(block.outputs[__builtin_ctzll(changed)]);
        block.value = value;
    }

    void settle() {
        if (settled) return;
        for (uint32_t word = 0; word < unclocked_words; word++) {
            while (Word bits = due[word]) {
                due[word] = bits & (bits - 1);
                Net node = 64 * word + __builtin_ctzll(bits);
                if (drivers[node].block < 0) flip(node);
                else evaluate(blocks[drivers[node].block]);
            }
        }
        settled = true;
    }

    void write(const WritePort &port) {
        Word mask = nodes[port.mask].inputs;
        if (!mask) return;
        Memory &memory = memories[port.memory];
        Word &word = memory.words[nodes[port.address].inputs];
        word = (word & ~mask) | (nodes[port.data].inputs & mask);
        for (Net block : memory.read_ports) wake(block);
    }

    void take(const Edge &edge) {
        for (uint32_t word = edge.first_word; word < edge.end_word; word++) {
            for (Word &bits = due[word]; bits; bits &= bits - 1)
                flipping.push_back(64 * word + __builtin_ctzll(bits));
        }
        for (const WritePort &port : edge.write_ports) write(port);
    }

    // A flip-flop may be another's clock, so one moment can take several rounds.
    void propagate() {
        do {
            settle();
            flipping.clear();
            for (Edge &edge : edges) {
                bool level = drivers[edge.clock].level;
                if (level != edge.last_level && level == edge.rising) take(edge);
                edge.last_level = level;
            }
            for (Net net : flipping) flip(net);
            settled &= flipping.empty();
        } while (!settled);
    }
};

template <typename Item, typename First>
void index_by_net(Circuit &circuit, std::vector<Item> &items, const Net *nets, First first) {
    size_t item = 0;
    for (Net net = 0; net < circuit.drivers.size(); net++) {
        circuit.drivers[net].*first = item;
        while (item < items.size() && nets[item] == net) item++;
    }
}

}  // namespace

extern "C" {

// There are as many tables as nodes, which is a multiple of 64.
Circuit *create(uint32_t count, uint32_t unclocked_words, const Word *tables) {
    auto circuit = new Circuit;
    circuit->drivers.resize(count + 1);
    circuit->due.resize(count / 64);
    circuit->unclocked_words = unclocked_words;
    for (Net node = 0; node < count; node++) {
        circuit->nodes.push_back({0, tables[node]});
        circuit->due[node / 64] |= (tables[node] & 1) << node % 64;
    }
    return circuit;
}

void destroy(Circuit *circuit) { delete circuit; }

// Each reader reads the net at its place in `nets`, which is sorted.
void connect_tables(Circuit *circuit, uint32_t count, const Net *nets, const Reader *readers) {
    circuit->readers.assign(readers, readers + count);
    index_by_net(*circuit, circuit->readers, nets, &Driver::first_reader);
}

void connect_buses(Circuit *circuit, uint32_t count, const Net *nets, const BusReader *readers) {
    circuit->bus_readers.assign(readers, readers + count);
    index_by_net(*circuit, circuit->bus_readers, nets, &Driver::first_bus_reader);
}

void add_memory(Circuit *circuit, uint32_t count, const Word *words) {
    circuit->memories.push_back({{words, words + count}, {}});
}

void add_block(Circuit *circuit, Net node, Net first, Net second, int memory, uint32_t count,
               const Net *outputs) {
    circuit->drivers[node].block = circuit->blocks.size();
    circuit->blocks.push_back({first, second, memory, {outputs, outputs + count}});
    if (memory >= 0) circuit->memories[memory].read_ports.push_back(node);
    circuit->wake(node);
}

void add_edge(Circuit *circuit, Net clock, bool rising, uint32_t first_word, uint32_t end_word) {
    circuit->edges.push_back({clock, rising, false, first_word, end_word, {}});
}

// To the edge that was added last.
void add_write_port(Circuit *circuit, int memory, Net address, Net data, Net mask) {
    circuit->edges.back().write_ports.push_back({memory, address, data, mask});
}

void add_oscillator(Circuit *circuit, Net net, double hertz) {
    circuit->oscillators.push_back({net, 2 * hertz});
}

// These flip-flops start high, and no clock has had an edge yet.
void power_up(Circuit *circuit, uint32_t count, const Net *high) {
    for (const Net *net = high; net < high + count; net++) {
        circuit->due[*net / 64] ^= Word{1} << *net % 64;
        circuit->flip(*net);
    }
    circuit->settle();
    for (Edge &edge : circuit->edges) edge.last_level = circuit->drivers[edge.clock].level;
}

void drive(Circuit *circuit, Net net, bool level) {
    circuit->drive(net, level);
    circuit->propagate();
}

bool level(Circuit *circuit, Net net) { return circuit->drivers[net].level; }

// Runs to the time `end`, or until `watched` changes. Gives the time at which it stopped.
double run(Circuit *circuit, double end, Net watched) {
    for (bool before = level(circuit, watched);;) {
        double now = circuit->oscillators.front().next();
        for (const Oscillator &each : circuit->oscillators) now = std::min(now, each.next());
        if (now > end) return end;
        for (Oscillator &each : circuit->oscillators)
            if (each.next() == now) circuit->drive(each.net, ++each.edges % 2);
        circuit->propagate();
        if (level(circuit, watched) != before) return now;
    }
}
}
