// SPDX-License-Identifier: GPL-2.0-or-later
/* A ring for each CPU that has ever been online: far fewer, often, than are possible. */
#include <linux/cpu.h>
#include <linux/cpuhotplug.h>
#include <linux/topology.h>

#include "cmdrec_ring.h"

static enum cpuhp_state hotplug_state;

size_t cmdrec_cpu_ring_bytes(void)
{
	return SMP_CACHE_BYTES + (cmdrec_root.info.depth + 1UL) * sizeof(union cmdrec_cell);
}

static void add_ring(unsigned int cpu)
{
	void *memory = cmdrec_alloc(CMDREC_POOL_CPUS, cmdrec_cpu_ring_bytes(), cpu_to_node(cpu));

	if (!memory) {
		pr_warn("no memory for the ring of CPU %u; its records will be counted as lost\n",
			cpu);
		return;
	}
	cmdrec_ring_init(memory, memory + SMP_CACHE_BYTES, cmdrec_root.info.depth + 1);
	/* Pairs with the acquire in cmdrec_ring_of_cpu(). */
	smp_store_release(&cmdrec_root.cpu_rings[cpu], memory);
	per_cpu(cmdrec_cpu_ring, cpu) = memory;
}

/* Never fails: a CPU without a ring is better than a CPU that cannot come online. */
static int prepare_cpu(unsigned int cpu)
{
	u32 flags = cmdrec_root.info.flags & ~CMDREC_INFO_NO_CPU_RING;
	unsigned int each;

	if (!cmdrec_root.cpu_rings[cpu])
		add_ring(cpu);
	for_each_possible_cpu(each) {
		if ((each == cpu || cpu_online(each)) && !cmdrec_root.cpu_rings[each])
			flags |= CMDREC_INFO_NO_CPU_RING;
	}
	WRITE_ONCE(cmdrec_root.info.flags, flags);
	return 0;
}

static void free_rings(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		cmdrec_free(CMDREC_POOL_CPUS, cmdrec_root.cpu_rings[cpu], cmdrec_cpu_ring_bytes());
	cmdrec_free(CMDREC_POOL_CPUS, cmdrec_root.cpu_rings, nr_cpu_ids * sizeof(void *));
}

int cmdrec_cpus_init(void)
{
	unsigned int cpu;
	int state;

	cmdrec_root.cpu_rings = cmdrec_alloc(CMDREC_POOL_CPUS, nr_cpu_ids * sizeof(void *),
					     NUMA_NO_NODE);
	if (!cmdrec_root.cpu_rings)
		return -ENOMEM;

	/* Before Linux 6.1.97, cpuhp_setup_state() forgot the CPUs that were online already. */
	cpus_read_lock();
	state = cpuhp_setup_state_nocalls_cpuslocked(CPUHP_BP_PREPARE_DYN, "block/cmdrec:prepare",
						     prepare_cpu, NULL);
	for_each_online_cpu(cpu)
		prepare_cpu(cpu);
	cpus_read_unlock();
	if (state < 0) {
		free_rings();
		return state;
	}
	hotplug_state = state;
	return 0;
}

void cmdrec_cpus_exit(void)
{
	cpuhp_remove_state_nocalls(hotplug_state);
	free_rings();
}
