#include "cli/cluster.hpp"

#include "model/error.hpp"
#include "platform/threads.hpp"

#include <algorithm>
#include <cstdlib>

#if STEPWELL_MPI
#include <fmt/format.h>
#include <mpi.h>

#include <array>
#include <vector>
#endif

namespace stepwell::cli {

using analysis::ChunkWorkers;

namespace {

/// Whether a launcher's variables show that it started other ranks too.
bool launched_with_others() {
    const auto differs = [](const char* name, std::string_view alone) {
        const char* value = std::getenv(name);
        return value != nullptr && value != alone;
    };
    return differs("OMPI_COMM_WORLD_SIZE", "1") || differs("PMI_SIZE", "1") || differs("PMI_RANK", "0") ||
           differs("PMIX_RANK", "0");
}

} // namespace

unsigned Cluster::share_of(unsigned cores) const {
    const unsigned fair = platform::cores_of_machine() / static_cast<unsigned>(neighbours_);
    return neighbours_ == 1 ? cores : std::clamp(fair, 1U, cores);
}

#if STEPWELL_MPI
namespace {

using analysis::Chunk;
using analysis::MemberRange;

/// Rank 0 sends a range, and an empty one to dismiss a rank. A rank sends a chunk in four parts, and an empty
/// range as its last word.
enum Tag : std::uint8_t { range_tag, records_tag, text_tag, failure_tag };

/// MPI waits by spinning, which would take a core from the workers. So we look, and sleep.
constexpr std::chrono::microseconds poll_interval{500};

void send_range(MemberRange range, int to) {
    const std::array words{range.first, range.count};
    MPI_Send(words.data(), 2, MPI_UINT64_T, to, range_tag, MPI_COMM_WORLD);
}

MemberRange receive_range(int from) {
    std::array<std::uint64_t, 2> words{};
    MPI_Recv(words.data(), 2, MPI_UINT64_T, from, range_tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return {.first = words[0], .count = words[1]};
}

/// The rank whose range has arrived, if any.
std::optional<int> range_sender() {
    int arrived = 0;
    MPI_Status status;
    for (int look = 0; look < 2 && arrived == 0; ++look) // the first may only set the transfer going
        MPI_Iprobe(MPI_ANY_SOURCE, range_tag, MPI_COMM_WORLD, &arrived, &status);
    return arrived != 0 ? std::optional(status.MPI_SOURCE) : std::nullopt;
}

template <class Items>
void receive_items(Items& items, int from, Tag tag) {
    MPI_Status status;
    MPI_Probe(from, tag, MPI_COMM_WORLD, &status);
    int bytes = 0;
    MPI_Get_count(&status, MPI_BYTE, &bytes);
    items.resize(static_cast<std::size_t>(bytes) / sizeof(items[0]));
    MPI_Recv(items.data(), bytes, MPI_BYTE, from, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

Chunk receive_chunk(int from) {
    Chunk chunk{.members = receive_range(from)};
    if (chunk.members.count > 0) {
        receive_items(chunk.records, from, records_tag);
        receive_items(chunk.text, from, text_tag);
        receive_items(chunk.first_failure, from, failure_tag);
    }
    return chunk;
}

void send_chunk(const Chunk& chunk) {
    std::array<MPI_Request, 3> parts{};
    const auto post = [](const auto& items, Tag tag, MPI_Request& request) {
        MPI_Isend(items.data(), static_cast<int>(items.size() * sizeof(items[0])), MPI_BYTE, 0, tag,
                  MPI_COMM_WORLD, &request);
    };
    post(chunk.records, records_tag, parts[0]);
    post(chunk.text, text_tag, parts[1]);
    post(chunk.first_failure, failure_tag, parts[2]);
    send_range(chunk.members, 0);
    for (int done = 0; MPI_Testall(3, parts.data(), &done, MPI_STATUSES_IGNORE), done == 0;)
        platform::sleep_for(poll_interval / 5);
}

/// What each rank tells rank 0 before any work. An identity of 0 means that it refused its input.
struct Introduction {
    std::uint64_t identity = 0;
    std::uint64_t capacity = 0;
    std::uint64_t threads = 0;
};

std::vector<Introduction> introduce(Introduction own, int ranks) {
    std::vector<Introduction> all(static_cast<std::size_t>(ranks));
    MPI_Gather(&own, sizeof own, MPI_BYTE, all.data(), sizeof own, MPI_BYTE, 0, MPI_COMM_WORLD);
    return all;
}

class ClusterWorkers final : public ChunkWorkers {
public:
    ClusterWorkers(std::unique_ptr<ChunkWorkers> local, std::vector<Introduction> ranks)
        : local_(std::move(local)), ranks_(std::move(ranks)), busy_(ranks_.size()) {
        for (const Introduction& rank : ranks_) {
            capacity_ += rank.capacity;
            threads_ += rank.threads;
        }
    }

    [[nodiscard]] std::size_t capacity() const override { return capacity_; }
    [[nodiscard]] std::size_t threads() const override { return threads_; }

    void start(MemberRange members) override {
        const auto load = [this](std::size_t rank) {
            return static_cast<double>(busy_[rank]) / static_cast<double>(ranks_[rank].capacity);
        };
        std::size_t idlest = 0;
        for (std::size_t rank = 1; rank < ranks_.size(); ++rank)
            idlest = load(rank) <= load(idlest) ? rank : idlest;
        ++busy_[idlest];
        if (idlest == 0)
            local_->start(members);
        else
            send_range(members, static_cast<int>(idlest));
    }

    std::optional<Chunk> take(std::chrono::microseconds longest_wait) override {
        const std::optional<int> sender = range_sender();
        std::optional<Chunk> chunk =
            sender ? receive_chunk(*sender) : local_->take(std::min(longest_wait, poll_interval));
        if (chunk)
            --busy_[static_cast<std::size_t>(sender.value_or(0))];
        return chunk;
    }

private:
    std::unique_ptr<ChunkWorkers> local_;
    std::vector<Introduction> ranks_;
    std::vector<std::size_t> busy_; ///< chunks out, by rank
    std::size_t capacity_ = 0;
    std::size_t threads_ = 0;
};

/// Takes and drops the chunks that are still on their way, so that no rank is left waiting to send.
void dismiss_ranks(int ranks) {
    for (int rank = 1; rank < ranks; ++rank)
        send_range({}, rank);
    for (int left = ranks - 1; left > 0;)
        if (const std::optional<int> sender = range_sender())
            left -= receive_chunk(*sender).members.count == 0 ? 1 : 0;
        else
            platform::sleep_for(poll_interval);
}

bool under_launcher() {
    return std::ranges::any_of(std::array{"OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK"},
                               [](const char* name) { return std::getenv(name) != nullptr; });
}

} // namespace

Cluster::Cluster() : started_(under_launcher()) {
    if (!started_)
        return;
    const bool with_others = launched_with_others(); // MPI_Init may rewrite the variables
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks_);
    if (ranks_ == 1 && with_others) {
        MPI_Finalize();
        throw model::InputError(
            "this stepwell's MPI doesn't know the launcher, so every rank would repeat the "
            "whole sweep. Use the mpirun that it was built with");
    }
    MPI_Comm machine = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_size(machine, &neighbours_);
    MPI_Comm_free(&machine);
}

Cluster::~Cluster() {
    if (!started_)
        return;
    const bool refused_input = !introduced_;
    if (refused_input)
        introduce({}, ranks_);
    if (rank_ == 0) {
        dismiss_ranks(ranks_);
    } else {
        if (refused_input)
            receive_range(0);
        send_range({}, 0);
    }
    MPI_Finalize();
}

std::unique_ptr<ChunkWorkers> Cluster::lead(std::unique_ptr<ChunkWorkers> local, std::uint64_t identity) {
    if (ranks_ == 1)
        return local;
    introduced_ = true;
    std::vector<Introduction> all = introduce({identity, local->capacity(), local->threads()}, ranks_);
    for (std::size_t rank = 1; rank < all.size(); ++rank)
        if (all[rank].identity != identity)
            throw model::InputError(fmt::format(
                "rank {} {}. Every rank needs the same files, options and build", rank,
                all[rank].identity == 0 ? "couldn't read its input" : "has other inputs than rank 0"));
    return std::make_unique<ClusterWorkers>(std::move(local), std::move(all));
}

void Cluster::serve(ChunkWorkers& local, std::uint64_t identity) {
    introduced_ = true;
    introduce({identity, local.capacity(), local.threads()}, ranks_);
    try {
        for (;;) {
            if (range_sender()) {
                const MemberRange members = receive_range(0);
                if (members.count == 0)
                    return;
                local.start(members);
            } else if (const std::optional<Chunk> chunk = local.take(poll_interval)) {
                send_chunk(*chunk);
            }
        }
    } catch (const std::exception& error) { // rank 0 would wait for this rank's chunks for ever
        fmt::print(stderr, "error: rank {}: {}\n", rank_, error.what());
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

#else

Cluster::Cluster() {
    if (launched_with_others())
        throw model::InputError(
            "this stepwell is built without MPI, so every rank would repeat the whole sweep. "
            "Build it with -DSTEPWELL_MPI=ON, or leave out mpirun");
}

Cluster::~Cluster() = default;

std::unique_ptr<ChunkWorkers> Cluster::lead(std::unique_ptr<ChunkWorkers> local, std::uint64_t /*identity*/) {
    return local;
}

void Cluster::serve(ChunkWorkers& /*local*/, std::uint64_t /*identity*/) {}

#endif

} // namespace stepwell::cli
