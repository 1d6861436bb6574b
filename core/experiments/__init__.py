"""Text in, result out: the steps that a page and its command share."""
