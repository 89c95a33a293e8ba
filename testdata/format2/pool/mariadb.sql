
/*!40101 SET @OLD_CHARACTER_SET_CLIENT=@@CHARACTER_SET_CLIENT */;
/*!40101 SET @OLD_CHARACTER_SET_RESULTS=@@CHARACTER_SET_RESULTS */;
/*!40101 SET @OLD_COLLATION_CONNECTION=@@COLLATION_CONNECTION */;
/*!50503 SET NAMES utf8mb4 */;
/*!40103 SET @OLD_TIME_ZONE=@@TIME_ZONE */;
/*!40103 SET TIME_ZONE='+00:00' */;
/*!40014 SET @OLD_UNIQUE_CHECKS=@@UNIQUE_CHECKS, UNIQUE_CHECKS=0 */;
/*!40014 SET @OLD_FOREIGN_KEY_CHECKS=@@FOREIGN_KEY_CHECKS, FOREIGN_KEY_CHECKS=0 */;
/*!40101 SET @OLD_SQL_MODE=@@SQL_MODE, SQL_MODE='NO_AUTO_VALUE_ON_ZERO' */;
/*!40111 SET @OLD_SQL_NOTES=@@SQL_NOTES, SQL_NOTES=0 */;
DROP TABLE IF EXISTS `gatec_batches`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `gatec_batches` (
  `feed` varchar(255) NOT NULL,
  `target` varchar(255) NOT NULL,
  `batch` bigint(20) NOT NULL,
  `status` longtext DEFAULT NULL,
  `mode` longtext DEFAULT NULL,
  `backfill` tinyint(1) DEFAULT NULL,
  `started_at` datetime(6) DEFAULT NULL,
  `finished_at` datetime(6) DEFAULT NULL,
  `extracted` bigint(20) DEFAULT NULL,
  `inserted` bigint(20) DEFAULT NULL,
  `updated` bigint(20) DEFAULT NULL,
  `unchanged` bigint(20) DEFAULT NULL,
  `stale` bigint(20) DEFAULT NULL,
  `trapped` bigint(20) DEFAULT NULL,
  `quarantined` bigint(20) DEFAULT NULL,
  `flagged` bigint(20) DEFAULT NULL,
  `released` bigint(20) DEFAULT NULL,
  `deleted` bigint(20) DEFAULT NULL,
  `discarded` bigint(20) DEFAULT NULL,
  `in_trap` bigint(20) DEFAULT NULL,
  `in_quarantine` bigint(20) DEFAULT NULL,
  `violations` longtext DEFAULT NULL,
  `earliest_modified` datetime(6) DEFAULT NULL,
  `fingerprint` longtext DEFAULT NULL,
  `source_fingerprint` longtext DEFAULT NULL,
  `error` longtext DEFAULT NULL,
  `skipped` bigint(20) DEFAULT NULL,
  `live_before` bigint(20) DEFAULT NULL,
  `load_plan` longtext DEFAULT NULL,
  PRIMARY KEY (`target`,`batch`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `gatec_batches` WRITE;
/*!40000 ALTER TABLE `gatec_batches` DISABLE KEYS */;
INSERT INTO `gatec_batches` VALUES ('payments','payments',1,'ok','full',1,'2027-01-04 17:42:44.971320','2027-01-04 17:42:45.676821',2,2,0,0,0,0,0,0,0,0,0,0,0,'{\"type\": 0, \"required\": 0, \"duplicate-key\": 0}',NULL,'5206e8005caa1b20','e07bbbd1759b53f9',NULL,0,0,'full/streamed/converted');
INSERT INTO `gatec_batches` VALUES ('payments','payments',2,'ok','incremental',0,'2027-01-04 17:42:46.261253','2027-01-04 17:42:46.936056',2,0,1,1,0,0,0,0,0,0,0,0,0,'{\"type\": 0, \"required\": 0, \"duplicate-key\": 0, \"short-row\": 0}','2024-03-01 11:00:00.000000','5206e8005caa1b20','e07bbbd1759b53f9',NULL,0,2,'incremental/filtered/converted');
/*!40000 ALTER TABLE `gatec_batches` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `gatec_feeds`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `gatec_feeds` (
  `target` varchar(255) NOT NULL,
  `feed` longtext DEFAULT NULL,
  `key_columns` longtext DEFAULT NULL,
  `format_version` bigint(20) DEFAULT NULL,
  PRIMARY KEY (`target`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `gatec_feeds` WRITE;
/*!40000 ALTER TABLE `gatec_feeds` DISABLE KEYS */;
INSERT INTO `gatec_feeds` VALUES ('payments','payments','id',2);
/*!40000 ALTER TABLE `gatec_feeds` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `gatec_files`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `gatec_files` (
  `feed` varchar(255) NOT NULL,
  `target` varchar(255) NOT NULL,
  `batch` bigint(20) NOT NULL,
  `sequence_number` bigint(20) NOT NULL,
  `status` longtext NOT NULL,
  `mode` longtext NOT NULL,
  `path` longtext NOT NULL,
  `staged_path` longtext NOT NULL,
  `file_format` longtext NOT NULL,
  `row_count` bigint(20) NOT NULL,
  `other_records` bigint(20) NOT NULL,
  `byte_count` bigint(20) NOT NULL,
  `sha256` longtext NOT NULL,
  PRIMARY KEY (`target`,`batch`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `gatec_files` WRITE;
/*!40000 ALTER TABLE `gatec_files` DISABLE KEYS */;
INSERT INTO `gatec_files` VALUES ('payments','payments',1,1,'published','incremental','out/payments-1.csv','out/.gatec-b9c3112a77a0-gddqfforcglp.tmp','csv',2,1,41,'9a0660f9c4e322af6e1f09d7a08e1565335be685183bb66d79c8b7e91a00c1dc');
INSERT INTO `gatec_files` VALUES ('payments','payments',2,2,'published','incremental','out/payments-2.csv','out/.gatec-b9c3112a77a0-cnvpqxbuswcw.tmp','csv',1,1,31,'1708741120d360483e6abe80061142bedd336d151994b0f05e5acb60f6765cad');
/*!40000 ALTER TABLE `gatec_files` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `gatec_memory`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `gatec_memory` (
  `target` varchar(255) NOT NULL,
  `topic` varchar(255) NOT NULL,
  `content` longtext DEFAULT NULL,
  PRIMARY KEY (`target`,`topic`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `gatec_memory` WRITE;
/*!40000 ALTER TABLE `gatec_memory` DISABLE KEYS */;
INSERT INTO `gatec_memory` VALUES ('payments','source','src: entries');
/*!40000 ALTER TABLE `gatec_memory` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `gatec_overrides`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `gatec_overrides` (
  `target` varchar(255) NOT NULL,
  `override` varchar(255) NOT NULL,
  `_gate_row` bigint(20) NOT NULL INVISIBLE AUTO_INCREMENT,
  PRIMARY KEY (`_gate_row`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `gatec_overrides` WRITE;
/*!40000 ALTER TABLE `gatec_overrides` DISABLE KEYS */;
/*!40000 ALTER TABLE `gatec_overrides` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `payments`;
/*!50001 DROP VIEW IF EXISTS `payments`*/;
SET @saved_cs_client     = @@character_set_client;
/*!50503 SET character_set_client = utf8mb4 */;
/*!50001 CREATE VIEW `payments` AS SELECT 
 1 AS `id`,
 1 AS `amount`,
 1 AS `at`,
 1 AS `_gate_batch`,
 1 AS `_gate_flags`,
 1 AS `_gate_deleted_at`*/;
SET character_set_client = @saved_cs_client;
DROP TABLE IF EXISTS `payments__all`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `payments__all` (
  `id` bigint(20) NOT NULL,
  `amount` decimal(12,2) DEFAULT NULL,
  `at` datetime(6) DEFAULT NULL,
  `_gate_batch` bigint(20) DEFAULT NULL,
  `_gate_flags` longtext DEFAULT NULL,
  `_gate_deleted_at` datetime(6) DEFAULT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `payments__all` WRITE;
/*!40000 ALTER TABLE `payments__all` DISABLE KEYS */;
INSERT INTO `payments__all` VALUES (1,1.00,'2024-03-01 10:00:00.000000',1,NULL,NULL);
INSERT INTO `payments__all` VALUES (2,2.50,'2024-03-01 11:00:00.000000',2,NULL,NULL);
/*!40000 ALTER TABLE `payments__all` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `payments__quarantine`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `payments__quarantine` (
  `id` longtext DEFAULT NULL,
  `amount` longtext DEFAULT NULL,
  `at` longtext DEFAULT NULL,
  `_gate_rules` longtext DEFAULT NULL,
  `_gate_key` varchar(200) NOT NULL,
  `_gate_copy` bigint(20) NOT NULL,
  `_gate_escaped` longtext DEFAULT NULL,
  `_gate_batch` bigint(20) DEFAULT NULL,
  `_gate_since` datetime(6) DEFAULT NULL,
  PRIMARY KEY (`_gate_key`,`_gate_copy`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `payments__quarantine` WRITE;
/*!40000 ALTER TABLE `payments__quarantine` DISABLE KEYS */;
/*!40000 ALTER TABLE `payments__quarantine` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `payments__sent`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `payments__sent` (
  `id` bigint(20) NOT NULL,
  `amount` decimal(12,2) DEFAULT NULL,
  `at` datetime(6) DEFAULT NULL,
  `_gate_batch` bigint(20) DEFAULT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `payments__sent` WRITE;
/*!40000 ALTER TABLE `payments__sent` DISABLE KEYS */;
INSERT INTO `payments__sent` VALUES (1,1.00,'2024-03-01 10:00:00.000000',1);
INSERT INTO `payments__sent` VALUES (2,2.50,'2024-03-01 11:00:00.000000',2);
/*!40000 ALTER TABLE `payments__sent` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `payments__trap`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `payments__trap` (
  `id` bigint(20) NOT NULL,
  `amount` decimal(12,2) DEFAULT NULL,
  `at` datetime(6) DEFAULT NULL,
  `_gate_batch` bigint(20) DEFAULT NULL,
  `_gate_since` datetime(6) DEFAULT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `payments__trap` WRITE;
/*!40000 ALTER TABLE `payments__trap` DISABLE KEYS */;
/*!40000 ALTER TABLE `payments__trap` ENABLE KEYS */;
UNLOCK TABLES;
/*!50001 DROP VIEW IF EXISTS `payments`*/;
/*!50001 SET @saved_cs_client          = @@character_set_client */;
/*!50001 SET @saved_cs_results         = @@character_set_results */;
/*!50001 SET @saved_col_connection     = @@collation_connection */;
/*!50001 SET character_set_client      = utf8mb4 */;
/*!50001 SET character_set_results     = utf8mb4 */;
/*!50001 SET collation_connection      = utf8mb4_nopad_bin */;
/*!50001 CREATE ALGORITHM=UNDEFINED */
/*!50013 SQL SECURITY DEFINER */
/*!50001 VIEW `payments` AS select `payments__all`.`id` AS `id`,`payments__all`.`amount` AS `amount`,`payments__all`.`at` AS `at`,`payments__all`.`_gate_batch` AS `_gate_batch`,`payments__all`.`_gate_flags` AS `_gate_flags`,`payments__all`.`_gate_deleted_at` AS `_gate_deleted_at` from `payments__all` where `payments__all`.`_gate_deleted_at` is null */;
/*!50001 SET character_set_client      = @saved_cs_client */;
/*!50001 SET character_set_results     = @saved_cs_results */;
/*!50001 SET collation_connection      = @saved_col_connection */;
/*!40103 SET TIME_ZONE=@OLD_TIME_ZONE */;

/*!40101 SET SQL_MODE=@OLD_SQL_MODE */;
/*!40014 SET FOREIGN_KEY_CHECKS=@OLD_FOREIGN_KEY_CHECKS */;
/*!40014 SET UNIQUE_CHECKS=@OLD_UNIQUE_CHECKS */;
/*!40101 SET CHARACTER_SET_CLIENT=@OLD_CHARACTER_SET_CLIENT */;
/*!40101 SET CHARACTER_SET_RESULTS=@OLD_CHARACTER_SET_RESULTS */;
/*!40101 SET COLLATION_CONNECTION=@OLD_COLLATION_CONNECTION */;
/*!40111 SET SQL_NOTES=@OLD_SQL_NOTES */;

