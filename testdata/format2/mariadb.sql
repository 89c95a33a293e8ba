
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
INSERT INTO `gatec_batches` VALUES ('ledger','ledger',1,'ok','full',1,'2027-01-04 17:42:29.741837','2027-01-04 17:42:30.232893',8,4,0,0,0,2,2,1,0,0,0,2,2,'{\"type\": 1, \"required\": 0, \"duplicate-key\": 0, \"positive\": 1, \"dated\": 1}','2024-03-01 10:00:00.000000','7b788b6e34cb6ef3','6628826bc2329238',NULL,0,0,'full/streamed/converted');
INSERT INTO `gatec_batches` VALUES ('ledger','ledger',2,'failed',NULL,NULL,'2027-01-04 17:42:30.939300','2027-01-04 17:42:31.918539',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'the batch would retire 4 of 4 live rows, which the guard refuses; if that is meant, run with --allow-deletes',NULL,NULL,NULL);
INSERT INTO `gatec_batches` VALUES ('ledger','ledger',3,'ok','discard',NULL,'2027-01-04 17:42:32.947619','2027-01-04 17:42:32.947619',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,1,1,2,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO `gatec_batches` VALUES ('ledger','ledger',4,'ok','incremental',0,'2027-01-04 17:42:33.933952','2027-01-04 17:42:34.348644',2,0,0,1,0,1,0,0,0,1,0,2,2,'{\"type\": 0, \"required\": 0, \"duplicate-key\": 0, \"positive\": 0, \"dated\": 0, \"short-row\": 0}',NULL,'7b788b6e34cb6ef3','6628826bc2329238',NULL,0,4,'incremental/filtered/converted');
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
INSERT INTO `gatec_feeds` VALUES ('ledger','ledger','book, id',2);
/*!40000 ALTER TABLE `gatec_feeds` ENABLE KEYS */;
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
INSERT INTO `gatec_memory` VALUES ('ledger','source','src: entries');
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
DROP TABLE IF EXISTS `ledger`;
/*!50001 DROP VIEW IF EXISTS `ledger`*/;
SET @saved_cs_client     = @@character_set_client;
/*!50503 SET character_set_client = utf8mb4 */;
/*!50001 CREATE VIEW `ledger` AS SELECT 
 1 AS `book`,
 1 AS `id`,
 1 AS `country`,
 1 AS `amount`,
 1 AS `wide`,
 1 AS `ratio`,
 1 AS `paid`,
 1 AS `due`,
 1 AS `seal`,
 1 AS `at`,
 1 AS `_gate_batch`,
 1 AS `_gate_flags`,
 1 AS `_gate_deleted_at`*/;
SET character_set_client = @saved_cs_client;
DROP TABLE IF EXISTS `ledger__all`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `ledger__all` (
  `book` varchar(512) NOT NULL,
  `id` bigint(20) NOT NULL,
  `country` longtext DEFAULT NULL,
  `amount` decimal(12,2) DEFAULT NULL,
  `wide` decimal(24,6) DEFAULT NULL,
  `ratio` double DEFAULT NULL,
  `paid` tinyint(1) DEFAULT NULL,
  `due` date DEFAULT NULL,
  `seal` longblob DEFAULT NULL,
  `at` datetime(6) DEFAULT NULL,
  `_gate_batch` bigint(20) DEFAULT NULL,
  `_gate_flags` longtext DEFAULT NULL,
  `_gate_deleted_at` datetime(6) DEFAULT NULL,
  PRIMARY KEY (`book`,`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `ledger__all` WRITE;
/*!40000 ALTER TABLE `ledger__all` DISABLE KEYS */;
INSERT INTO `ledger__all` VALUES ('A',1,'England',0.01,NULL,NULL,0,NULL,_binary '','2024-03-01 10:00:00.000000',1,'dated',NULL);
INSERT INTO `ledger__all` VALUES ('a',2,'England',2.00,NULL,NULL,NULL,'2024-04-01',NULL,'2024-03-01 10:00:00.000000',4,NULL,'2027-01-04 17:42:33.933952');
INSERT INTO `ledger__all` VALUES ('a',3,'England',3.00,NULL,NULL,NULL,'2024-04-01',NULL,'2024-03-01 10:00:00.000000',1,'held',NULL);
INSERT INTO `ledger__all` VALUES ('é\'\\',9007199254740993,'England',9999999999.99,123456789012345678.000001,0.1,1,'2024-02-29',0x00FF,'2024-03-01 10:00:00.000001',1,NULL,NULL);
/*!40000 ALTER TABLE `ledger__all` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `ledger__quarantine`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `ledger__quarantine` (
  `book` longtext DEFAULT NULL,
  `id` longtext DEFAULT NULL,
  `country` longtext DEFAULT NULL,
  `amount` longtext DEFAULT NULL,
  `wide` longtext DEFAULT NULL,
  `ratio` longtext DEFAULT NULL,
  `paid` longtext DEFAULT NULL,
  `due` longtext DEFAULT NULL,
  `seal` longblob DEFAULT NULL,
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

LOCK TABLES `ledger__quarantine` WRITE;
/*!40000 ALTER TABLE `ledger__quarantine` DISABLE KEYS */;
INSERT INTO `ledger__quarantine` VALUES ('a','5','England','-5.00',NULL,NULL,NULL,'2024-04-01',NULL,'2024-03-01 10:00:00','positive','a, 5',1,NULL,1,'2027-01-04 17:42:29.741837');
INSERT INTO `ledger__quarantine` VALUES ('a','6','England','6.005',NULL,NULL,NULL,'2024-04-01',NULL,'2024-03-01 10:00:00','type','a, 6',1,NULL,1,'2027-01-04 17:42:29.741837');
/*!40000 ALTER TABLE `ledger__quarantine` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `ledger__trap`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `ledger__trap` (
  `book` varchar(512) NOT NULL,
  `id` bigint(20) NOT NULL,
  `country` longtext DEFAULT NULL,
  `amount` decimal(12,2) DEFAULT NULL,
  `wide` decimal(24,6) DEFAULT NULL,
  `ratio` double DEFAULT NULL,
  `paid` tinyint(1) DEFAULT NULL,
  `due` date DEFAULT NULL,
  `seal` longblob DEFAULT NULL,
  `at` datetime(6) DEFAULT NULL,
  `_gate_batch` bigint(20) DEFAULT NULL,
  `_gate_since` datetime(6) DEFAULT NULL,
  PRIMARY KEY (`book`,`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `ledger__trap` WRITE;
/*!40000 ALTER TABLE `ledger__trap` DISABLE KEYS */;
INSERT INTO `ledger__trap` VALUES ('a',3,'Wales',3.00,NULL,NULL,NULL,'2024-04-01',NULL,'2024-03-01 11:00:00.000000',4,'2027-01-04 17:42:33.933952');
INSERT INTO `ledger__trap` VALUES ('a',4,'Wales',4.00,NULL,NULL,NULL,'2024-04-01',NULL,'2024-03-01 10:00:00.000000',1,'2027-01-04 17:42:29.741837');
/*!40000 ALTER TABLE `ledger__trap` ENABLE KEYS */;
UNLOCK TABLES;
/*!50001 DROP VIEW IF EXISTS `ledger`*/;
/*!50001 SET @saved_cs_client          = @@character_set_client */;
/*!50001 SET @saved_cs_results         = @@character_set_results */;
/*!50001 SET @saved_col_connection     = @@collation_connection */;
/*!50001 SET character_set_client      = utf8mb4 */;
/*!50001 SET character_set_results     = utf8mb4 */;
/*!50001 SET collation_connection      = utf8mb4_nopad_bin */;
/*!50001 CREATE ALGORITHM=UNDEFINED */
/*!50013 SQL SECURITY DEFINER */
/*!50001 VIEW `ledger` AS select `ledger__all`.`book` AS `book`,`ledger__all`.`id` AS `id`,`ledger__all`.`country` AS `country`,`ledger__all`.`amount` AS `amount`,`ledger__all`.`wide` AS `wide`,`ledger__all`.`ratio` AS `ratio`,`ledger__all`.`paid` AS `paid`,`ledger__all`.`due` AS `due`,`ledger__all`.`seal` AS `seal`,`ledger__all`.`at` AS `at`,`ledger__all`.`_gate_batch` AS `_gate_batch`,`ledger__all`.`_gate_flags` AS `_gate_flags`,`ledger__all`.`_gate_deleted_at` AS `_gate_deleted_at` from `ledger__all` where `ledger__all`.`_gate_deleted_at` is null */;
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

