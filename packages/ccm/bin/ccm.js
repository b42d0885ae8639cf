#!/usr/bin/env node
import '../bundle/entry.js';
