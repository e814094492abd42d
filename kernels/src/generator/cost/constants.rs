//! The constants of the cost model. Cycles are those of a compute unit's clock, and bytes, rows and
//! instructions are one unit's. [`fitted`](super::fitted) has their values.

/// Declares the constants, and lists them for the fit.
macro_rules! constants {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// The constants of the cost model. Each is positive.
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub struct Constants {
            $($(#[$doc])* pub $name: f64,)*
        }

        impl Constants {
            /// Each constant's name and value.
            pub fn entries(&mut self) -> Vec<(&'static str, &mut f64)> {
                vec![$((stringify!($name), &mut self.$name)),*]
            }
        }
    };
}

constants! {
    // Device memory.
    /// The bytes of traffic for each useful one in a long, aligned run, beside a copy's.
    useful_byte_cost,
    /// The bytes that one group can move in a cycle while others are idle.
    burst_bytes_per_cycle,
    /// The bytes wasted for each contiguous run of one warp's load.
    load_run_waste,
    /// The same for a store.
    store_run_waste,
    /// The further bytes wasted where such a run of a load splits a sector.
    load_run_split_waste,
    /// The same for a store.
    store_run_split_waste,
    /// The bytes wasted for each contiguous run of a whole tile's loads.
    load_tile_waste,
    /// The same for its stores.
    store_tile_waste,
    /// The further bytes wasted where such a run of loads splits a sector.
    load_tile_split_waste,
    /// The same for stores.
    store_tile_split_waste,
    /// The further bytes wasted by a run stored in two parts, as bins and their images are.
    mirrored_run_waste,
    /// The same for a run that is loaded so.
    mirrored_load_waste,
    /// The bytes wasted for each useful one where a real pass that is not halved loads each bin twice.
    repeated_load_waste,
    /// The bytes wasted for each useful one where a cosine transform's accesses take every other sample.
    alternate_waste,
    /// The further bytes wasted by a tile's run where each lies in a page of its own.
    far_run_waste,

    // The L2 cache.
    /// The share of its size at which half of a problem's arrays stay in it.
    l2_usable_share,
    /// The same for the arrays in flight between pipelined passes.
    l2_pipeline_share,
    /// The power of the arrays' size with which misses grow.
    l2_falloff,
    /// How many times as much of it a workspace takes as an output that is overwritten.
    ring_footprint,
    /// The share of a filter's bytes that each line fetches from it anew.
    filter_l2_share,
    /// The bytes that a unit can load from it in a cycle while all are at work.
    l2_load_bytes_per_cycle,
    /// The same for stores.
    l2_store_bytes_per_cycle,
    /// The share of a short run's waste that it bears too.
    l2_waste_share,
    /// The share of a load's latency that remains when it hits.
    l2_latency_share,

    // The first-level cache.
    /// The share of a cache line that a run wastes when it starts in the middle of one.
    straddle_waste,
    /// How many times as many lines such accesses touch.
    alternate_lines,
    /// The cycles for which a load holds a line.
    load_hold_cycles,
    /// The cycles for which a store holds a line.
    store_hold_cycles,

    // Instruction issue.
    /// The cycles of one instruction of one warp.
    issue_cycles,
    /// The cycles of one `f64` instruction, on a device that has half the `f32` rate.
    double_cycles,
    /// The instructions that find one digit of a butterfly's place.
    digit_instructions,
    /// The instructions that move one element in a regular stage.
    move_instructions,
    /// The instructions that read and write one element of a butterfly.
    element_instructions,
    /// The further instructions for an element that is loaded or stored.
    transfer_instructions,
    /// The further instructions for one that may be found at its mirror image's place.
    mirror_instructions,
    /// Yet more where it is loaded, as bins 0 and `n/2` are averaged with their images.
    mirror_load_instructions,
    /// The same for a sample or a coefficient of a cosine transform.
    reorder_instructions,
    /// Yet more for a coefficient that is loaded, as two make one bin.
    coefficient_load_instructions,
    /// The further instructions for an element, for each window that it is exchanged through.
    window_instructions,
    /// The share of a complex butterfly's arithmetic that the end of a real pass needs.
    real_butterfly_share,
    /// The registers that a thread needs so as to spill none, over the estimate.
    spill_margin,
    /// The share of the time that spills add, for each share of the registers that is lacking.
    spill_cost,
    /// The rows that spills add to each element's, for each such share past the margin.
    spill_rows,
    /// How many times as many registers a pass needs in a cluster.
    cluster_spill_margin,
    /// The share of the time of a unit's idle schedulers that is lost, where its warps do not divide among them.
    scheduler_imbalance,

    // The path to shared memory and the cache, which moves rows of 128 bytes.
    /// The cycles of one row.
    row_cycles,
    /// The rows for each cache line of device memory.
    device_rows,
    /// The rows for each row's worth of a short table.
    table_rows,
    /// The same for a table that does not stay in the cache.
    large_table_rows,
    /// The rows for each row's worth at Rader's scattered positions.
    scattered_rows,
    /// The further rows for each that is stored to another group.
    remote_store_rows,
    /// The same for one that is loaded.
    remote_load_rows,
    /// The share that each break in such a row adds.
    remote_jump_cost,
    /// How many times as much a remote row costs in a tile of several lines, which are then strided.
    remote_strided_cost,
    /// The cycles for which a row that is stored to another group keeps the network between units busy.
    remote_store_cycles,
    /// The same for one that is loaded.
    remote_load_cycles,

    // The critical path of a group.
    /// The cycles of a round of loads from device memory.
    load_latency,
    /// The cycles of a round of reads from shared memory.
    stage_latency,
    /// The further cycles of a round that looks up a table.
    table_latency,
    /// The further cycles of a round that reads a filter from the L2 cache.
    filter_latency,
    /// The cycles of a barrier, for each warp that meets at it.
    barrier_cycles_per_warp,
    /// The cycles of a thread's own path, for each cycle that its instructions issue for.
    dependent_cycles,
    /// How many times as long that path is in `f64`.
    double_dependence,
    /// The share of a group's issue cycles that lies on its path.
    issue_in_path,
    /// The cycles that each of its rows adds to its path.
    rows_in_path,
    /// The share of its wait for cache lines that lies on its path.
    holding_in_path,
    /// The share added to a stage's work for each share of threads that idle in its last round.
    uneven_work,
    /// The same for its loads or stores.
    uneven_traffic,
    /// The cycles of a cluster's barriers and remote accesses.
    cluster_latency,
    /// The further cycles for each group in it.
    cluster_group_latency,
    /// The share of its time on the network that lies on its path.
    network_in_path,
    /// The share of the units that each further group of a cluster leaves idle.
    cluster_idle,
    /// `n` resident groups hide all but `n^-overlap` of the path.
    overlap,
    /// The cycles in which a group takes a ticket.
    ticket_latency,
    /// The cycles in which it finds a counter ready, or raises one.
    counter_latency,

    // The first wave of groups, which has nothing to hide behind.
    /// The share of one group's path that filling and draining the device adds to a pass.
    ramp,
    /// The share of the first wave's path that is counted as any other wave's is.
    first_wave_share,
    /// The further cycles for each of its rounds of loads.
    first_load_cycles,
    /// The same for each of its other rounds.
    first_round_cycles,
    /// The same for each instruction of a thread.
    first_instruction_cycles,
    /// The share of its groups' issue cycles that is added.
    first_issue_share,
    /// The same for their rows.
    first_rows_share,
    /// The same for their traffic with the L2 cache.
    first_l2_share,
    /// The further cycles that a pass with clusters takes to start.
    cluster_ramp,
    /// The share of a whole wave of groups that a last, partial one takes besides its own.
    last_wave,
    /// The cycles that an instruction takes when it is first fetched.
    cold_instruction_cycles,
    /// The cycles that a stage's first look-ups take, as they miss the first-level cache.
    cold_table_cycles,

    // A launch.
    /// The cycles that each group adds to a pass in sequence, as they all queue at the same counters.
    contention_cycles,
    /// The cycles between two passes of one launch that run in sequence.
    pass_wait_cycles,
    /// The time of pipelined passes, over that of their summed demands.
    pipeline_slowdown,
    /// How many times as many registers a pass needs in a kernel with others.
    fused_spill_margin,
    /// The cycles between two launches on the device.
    launch_cycles,
    /// The same where a launch can get ready while the one before it runs.
    overlapped_launch_cycles,
    /// The cycles that the host takes to queue a launch.
    host_launch_cycles,
    /// The same where launches do not overlap, as through OpenCL.
    plain_host_launch_cycles,
}
