/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A thread is a CPU that takes no interrupts. No barrier here is stronger than the kernel's. */
#ifndef SHIM_SMP_H
#define SHIM_SMP_H

#define barrier()		asm volatile("" : : : "memory")
#define READ_ONCE(x)		(*(const volatile typeof(x) *)&(x))
#define WRITE_ONCE(x, value)	(*(volatile typeof(x) *)&(x) = (value))
#define data_race(x)		READ_ONCE(x)
#define smp_rmb()		__atomic_thread_fence(__ATOMIC_ACQUIRE)
#define smp_mb()		__atomic_thread_fence(__ATOMIC_SEQ_CST)
#define wmb()			barrier()
#define smp_wmb()		__atomic_thread_fence(__ATOMIC_RELEASE)
#define smp_load_acquire(p)	__atomic_load_n(p, __ATOMIC_ACQUIRE)
#define smp_store_release(p, v) __atomic_store_n(p, v, __ATOMIC_RELEASE)
#define cmpxchg(p, old, new)	__sync_val_compare_and_swap(p, old, new)
#define try_cmpxchg(p, old, new) \
	__atomic_compare_exchange_n(p, old, new, false, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED)

typedef struct {
	int counter;
} atomic_t;

typedef struct {
	s64 counter;
} atomic64_t;

#define atomic_read(a)		      READ_ONCE((a)->counter)
#define atomic_add(n, a)	      __atomic_fetch_add(&(a)->counter, n, __ATOMIC_RELAXED)
#define atomic_inc(a)		      ((void)atomic_inc_return(a))
#define atomic_inc_return(a)	      __sync_add_and_fetch(&(a)->counter, 1)
#define atomic64_read(a)	      atomic_read(a)
#define atomic64_add(n, a)	      atomic_add(n, a)
#define atomic64_inc(a)		      atomic_add(1, a)
#define atomic64_fetch_inc_relaxed(a) atomic_add(1, a)
#define atomic64_and(mask, a)	      __atomic_fetch_and(&(a)->counter, mask, __ATOMIC_RELAXED)

static inline bool test_and_set_bit_lock(unsigned int bit, unsigned long *map)
{
	return __atomic_fetch_or(&map[bit / 64], 1UL << bit % 64, __ATOMIC_ACQUIRE) >> bit % 64 & 1;
}

static inline void clear_bit_unlock(unsigned int bit, unsigned long *map)
{
	__atomic_fetch_and(&map[bit / 64], ~(1UL << bit % 64), __ATOMIC_RELEASE);
}

/* The first bit from @bit on that is @value, or @size. */
static inline unsigned int shim_next_bit(const unsigned long *map, unsigned int size,
					 unsigned int bit, bool value)
{
	while (bit < size && (READ_ONCE(map[bit / 64]) >> bit % 64 & 1) != value)
		bit++;
	return bit;
}

#define for_each_set_bit_from(bit, map, size) \
	for (; ((bit) = shim_next_bit(map, size, bit, true)) < (size); (bit)++)
#define for_each_clear_bit(bit, map, size) \
	for ((bit) = 0; ((bit) = shim_next_bit(map, size, bit, false)) < (size); (bit)++)

#define SHIM_CPUS	  16
#define SHIM_PERCPU_BYTES 256

extern unsigned int nr_cpu_ids;
extern __thread unsigned int shim_cpu;
extern char shim_percpu[SHIM_CPUS][SHIM_PERCPU_BYTES];

/* As in the kernel, a variable's place in its section is its place in each CPU's area. */
extern char __start_percpu[];

#define DEFINE_PER_CPU(type, name)  __attribute__((section("percpu"))) typeof(type) name
#define DECLARE_PER_CPU(type, name) extern typeof(type) name
#define per_cpu(var, cpu) \
	(*(typeof(var) *)&shim_percpu[cpu][(unsigned long)&(var) - (unsigned long)__start_percpu])
#define __this_cpu_read(var)		per_cpu(var, shim_cpu)
#define __this_cpu_write(var, value)	(per_cpu(var, shim_cpu) = (value))
#define this_cpu_cmpxchg(var, old, new) (__this_cpu_write(var, new), (old))
#define num_online_cpus()		nr_cpu_ids
#define smp_processor_id()		shim_cpu
#define for_each_possible_cpu(cpu)	for ((cpu) = 0; (cpu) < nr_cpu_ids; (cpu)++)

#define local_irq_save(flags)	 asm volatile("" : "=r"(flags) : : "memory")
#define local_irq_restore(flags) asm volatile("" : : "r"(flags) : "memory")
#define preempt_disable()	 barrier()
#define preempt_enable()	 barrier()
#define cond_resched()		 barrier()
#define in_task()		 true

enum cpuhp_state {
	CPUHP_BP_PREPARE_DYN
};

#define cpuhp_setup_state_nocalls_cpuslocked(state, name, up, down) (state)
#define cpus_read_lock()					    barrier()
#define cpus_read_unlock()					    barrier()
#define cpu_online(cpu)						    true
#define for_each_online_cpu(cpu)				    for_each_possible_cpu(cpu)
#define cpuhp_remove_state_nocalls(state)			    ((void)(state))
#define cpu_to_node(cpu)					    0

struct mutex {
	pthread_mutex_t mutex;
};

#define DEFINE_MUTEX(name)	       struct mutex name = { PTHREAD_MUTEX_INITIALIZER }
#define mutex_init(lock)	       pthread_mutex_init(&(lock)->mutex, NULL)
#define mutex_lock(lock)	       pthread_mutex_lock(&(lock)->mutex)
#define mutex_unlock(lock)	       pthread_mutex_unlock(&(lock)->mutex)
#define mutex_lock_killable(lock)      mutex_lock(lock)
#define mutex_lock_interruptible(lock) mutex_lock(lock)
#define lockdep_assert_held(lock)      ((void)(lock))

#endif
