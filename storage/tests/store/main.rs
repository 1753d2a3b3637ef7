//! The store through its public interface: on both back ends, and on disks that fail.

mod amendments;
mod backend;
mod backups;
mod both;
mod checker;
mod crashes;
mod damage;
mod disk_model;
mod fixtures;
mod full_disk;
mod histories;
mod index;
mod workload;
