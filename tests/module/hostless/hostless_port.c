// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Probes a SATA port as the ipr driver of Linux 6.1 does, whose adapters QEMU cannot emulate. Such
 * a port has no SCSI host. Its drive fails every command.
 */
#include <linux/libata.h>
#include <linux/module.h>

static void find_drive(struct ata_port *ap)
{
	ap->link.device[0].class = ATA_DEV_ATA;
}

static unsigned int fail_command(struct ata_queued_cmd *qc)
{
	return AC_ERR_SYSTEM;
}

static bool read_no_registers(struct ata_queued_cmd *qc)
{
	return true;
}

static struct ata_port_operations operations = {
	.phy_reset = find_drive,
	.qc_prep = ata_noop_qc_prep,
	.qc_issue = fail_command,
	.qc_fill_rtf = read_no_registers,
};

static int __init probe_port(void)
{
	static struct ata_host host;
	struct ata_port_info info = { .flags = ATA_FLAG_SATA, .port_ops = &operations };
	struct device *adapter = root_device_register("hostless");
	struct ata_port *port;

	if (IS_ERR(adapter))
		return PTR_ERR(adapter);
	ata_host_init(&host, adapter, &operations);
	port = ata_sas_port_alloc(&host, &info, NULL);
	if (!port)
		return -ENOMEM;
	port->print_id = 77;
	ata_sas_port_start(port);
	ata_sas_sync_probe(port);
	return 0;
}
module_init(probe_port);

MODULE_DESCRIPTION("A SATA port without a SCSI host, for testing cmdrec");
MODULE_LICENSE("GPL");
