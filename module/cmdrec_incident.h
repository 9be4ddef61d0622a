/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Numbering incidents. An incident is a run of bad records on one device, and ends when the device
 * has had none for CMDREC_INCIDENT_GAP_NS. Its number decides which records the device's rings keep.
 */
#ifndef CMDREC_INCIDENT_H
#define CMDREC_INCIDENT_H

#include "device/cmdrec_device.h"

bool cmdrec_incident_is_open(const struct cmdrec_descriptor *dev, u64 time_ns);
u32 cmdrec_incident_join(struct cmdrec_descriptor *dev, u64 begin_ns, u64 end_ns);
u32 cmdrec_incident_assign(struct cmdrec_descriptor *dev, const struct cmdrec_record *rec,
			   u64 cause_ns, u64 end_ns);
u32 cmdrec_incident_begin(struct cmdrec_descriptor *dev, u64 begin_ns);
void cmdrec_incidents_forget(struct cmdrec_descriptor *dev);

#endif
